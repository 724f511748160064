"""Numbered grids over saved evidence, under one verdict rule. Nothing here writes to what it checks."""
