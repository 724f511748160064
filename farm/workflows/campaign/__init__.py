"""A campaign from start to end: its setup, its task folder, its run, and resuming it."""
