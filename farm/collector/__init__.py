"""The only writer of a task folder."""
