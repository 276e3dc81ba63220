"""BART: the same Transformer, starting from a Hugging Face checkpoint."""
