"""Open what was saved, and run it again."""
