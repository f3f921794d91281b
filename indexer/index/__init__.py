"""What searches read of the fragments: their catalogue, their terms and their shingles."""
