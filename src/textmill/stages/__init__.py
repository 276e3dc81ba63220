"""The six DVC stages: read files, call the library, write files."""
