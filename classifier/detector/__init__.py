"""Finding the signs on a photo, and learning to."""
