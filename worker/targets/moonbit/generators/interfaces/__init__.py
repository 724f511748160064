"""Read what packages offer from their source, and draw values for it. `library` and `calls` share this."""
