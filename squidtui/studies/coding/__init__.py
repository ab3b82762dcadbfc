"""Coding chains of thought, by a model or by a person."""
