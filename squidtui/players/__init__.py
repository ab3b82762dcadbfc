"""Whoever answers a session's questions: simulated players, models and stored replies."""
