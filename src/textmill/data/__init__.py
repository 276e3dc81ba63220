"""Reading, validating, cleaning and splitting a user's files."""
