"""What every other folder needs: errors, progress, and reading and writing files."""
