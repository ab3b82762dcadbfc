"""A grid: its file, its schema, the sessions that it asks for, and what they will take."""
