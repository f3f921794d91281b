"""Annotation files and folders of crops go in, and labelled signs come out."""
