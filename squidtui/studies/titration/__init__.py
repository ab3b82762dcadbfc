"""Titration: asking only the decision, at states that a script has built."""
