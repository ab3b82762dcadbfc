"""Stored data as a whole: loading, exporting, merging and verifying it."""
