"""The user's side: commands, the coordinator, the collector and the reports."""
