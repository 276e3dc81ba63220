"""Sentences, words, stop words and tokenizers."""
