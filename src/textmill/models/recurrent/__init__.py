"""The two LSTM recipes."""
