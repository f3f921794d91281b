"""Stage 5: the experts' decisions, and what they change in a queue."""
