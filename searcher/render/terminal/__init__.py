"""Results for the terminal, drawn with rich. Users' text is never markup."""
