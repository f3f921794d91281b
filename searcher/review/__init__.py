"""The experts' side: their decisions, what those do to a queue, and the files that go to them and back."""
