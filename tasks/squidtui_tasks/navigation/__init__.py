"""Navigation: learn what the tiles do, and take a shortest route to each goal."""

from squidtui_tasks.navigation.game import Navigation

__all__ = ["Navigation"]
