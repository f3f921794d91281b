"""Stage 1: a chapter's manuscripts go in, and come out collated as the profile that fragments meet."""
