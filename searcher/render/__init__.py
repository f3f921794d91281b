"""Results as people read them: in a terminal, a notebook, a page or a workbook."""
