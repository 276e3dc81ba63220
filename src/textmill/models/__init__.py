"""The kinds of model, and the model folder."""
