"""Read the programs in a tracker's issues, replay them, and match them with known findings."""
