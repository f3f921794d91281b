"""Stages 2 to 4: the prefilter proposes fragments, the copy model aligns them, the score ranks them."""
