"""The only writer of a running campaign's folder."""
