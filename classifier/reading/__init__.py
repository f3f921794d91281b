"""A photo goes in, and a machine-read fragment comes out."""
