"""What goes into a paper: a chapter's score edition, a phrase's concordance, and the table of finds."""
