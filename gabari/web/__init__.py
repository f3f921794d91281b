"""The workbench: the whole of gabari in a browser, for one scholar on one machine."""
