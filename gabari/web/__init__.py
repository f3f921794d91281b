"""The local page on which a scholar opens a photo and has its signs read."""
