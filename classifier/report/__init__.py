"""How good a model is: its answers on labelled signs, as tables and as a page."""
