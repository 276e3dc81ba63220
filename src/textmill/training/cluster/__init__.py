"""One network trained by several workers of a Ray cluster."""
