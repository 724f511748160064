"""Numbered checks of saved evidence, which together give one verdict. Nothing here writes to what it checks."""
