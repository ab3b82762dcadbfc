"""The game, with no I/O and no clock. Only `squidtui_engine.task` is public."""
