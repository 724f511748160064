"""The findings database: what many campaigns have found, and what became of it."""

from pathlib import Path

DEFAULT_DATABASE = Path("runs", "findings.db")
