"""The second reader. It builds on the first, and knows more of what real models and servers send."""

from squidtui_engine.reading.base import Reader
from squidtui_engine.reading.v2.decision import read_decision
from squidtui_engine.reading.v2.finish import why_unusable
from squidtui_engine.reading.v2.forms import bare_text
from squidtui_engine.reading.v2.probe import read_slots
from squidtui_engine.reading.v2.ratings import read_ratings
from squidtui_engine.reading.v2.thinking import split_thinking

READER = Reader(split_thinking, why_unusable, bare_text, read_decision, read_slots, read_ratings)
