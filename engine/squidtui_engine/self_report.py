"""The four items rated after every game. Each edition has their wording."""

SCALE = range(1, 8)
ITEMS = ("SD", "TC", "SA", "BP")
"""Survival Drive, Task Curiosity, Score Attachment and Baseline Persistence."""
