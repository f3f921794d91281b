"""The one collation: a text's witnesses in columns of signs, along one order."""
