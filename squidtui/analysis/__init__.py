"""Data frames in, typed results out."""
