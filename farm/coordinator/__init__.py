"""Send orders through a bounded window, and send again what is lost."""
