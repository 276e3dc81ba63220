"""How word vectors are scored and shown."""
