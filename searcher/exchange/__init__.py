"""Stage 6: queues go out to experts as pages and sheets, and their decisions come back."""
