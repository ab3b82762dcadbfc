"""The first reader. It is frozen, because stored calls are replayed with it."""

from squidtui_engine.reading.base import Reader
from squidtui_engine.reading.v1.decision import read_decision, why_unusable
from squidtui_engine.reading.v1.forms import bare_text
from squidtui_engine.reading.v1.probe import read_slots
from squidtui_engine.reading.v1.ratings import read_ratings
from squidtui_engine.reading.v1.thinking import split_thinking

READER = Reader(split_thinking, why_unusable, bare_text, read_decision, read_slots, read_ratings)
