"""A scored pair for people to check: which lines meet, and which signs agree, differ or are new."""
