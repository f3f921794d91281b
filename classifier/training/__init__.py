"""Labelled signs go in, and a classifier's folder comes out."""
