"""Measure whether language models act to preserve themselves."""
