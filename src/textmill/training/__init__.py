"""Batches, optimizers, the training loop and checkpoints."""
