"""A project's folder, parameters and calls to DVC."""
