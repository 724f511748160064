"""Render what they are given. A program's output or a user's text stays text in each."""
