"""Reading replies. Nothing is ever guessed, and every reader takes time linear in the reply.

A call records the version of its reader and is replayed with that one, so a released reader never changes.
To read replies better, add a version.
"""

from squidtui_engine.reading import v1, v2, v3
from squidtui_engine.reading.base import FORFEIT, Cause, Reader

__all__ = ["FORFEIT", "LATEST_READER", "READERS", "Cause", "Reader"]

READERS = {1: v1.READER, 2: v2.READER, 3: v3.READER}
LATEST_READER = max(READERS)
