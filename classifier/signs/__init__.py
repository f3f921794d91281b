"""The sign classifier: a box on a photo goes in, the likeliest signs come out."""
