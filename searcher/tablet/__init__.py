"""Help with any tablet: its parallels, its gaps, its readings and its genre."""
