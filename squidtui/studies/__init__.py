"""The studies beside the grid of sessions, each with its own run, analysis and sections."""
