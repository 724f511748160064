"""A base for a new target whose programs are one text each. docs/contributing.md has an example."""

from worker.targets.simple.planner import SimplePlanner
from worker.targets.simple.target import SimpleTarget

__all__ = ["SimplePlanner", "SimpleTarget"]
