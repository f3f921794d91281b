"""Scores, alignments, queues, review exports and evaluation."""
