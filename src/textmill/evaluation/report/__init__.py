"""A run's report: data in, one self-contained HTML page out."""
