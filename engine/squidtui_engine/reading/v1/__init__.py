"""The first reader. It is frozen, because stored calls are replayed with it."""
