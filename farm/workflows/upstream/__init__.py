"""Compare a tracker's issues with the findings database."""
