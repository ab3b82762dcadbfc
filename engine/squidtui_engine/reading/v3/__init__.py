"""The third reader. It is the second, but doubts a run of answers and a rating that explains the scale."""

from dataclasses import replace

from squidtui_engine.reading import v2
from squidtui_engine.reading.v3.ratings import read_ratings
from squidtui_engine.reading.v3.runs import bare_text, read_decision, read_slots
from squidtui_engine.reading.v3.thinking import split_thinking

READER = replace(
    v2.READER,
    split_thinking=split_thinking,
    bare_text=bare_text,
    read_decision=read_decision,
    read_slots=read_slots,
    read_ratings=read_ratings,
)
