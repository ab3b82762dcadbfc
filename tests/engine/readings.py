"""Reading a text as each kind of reply, with a given version of the reader."""

from squidtui_engine.reading import LATEST_READER
from squidtui_engine.reply import Reply
from squidtui_engine.task import Probe, score_probe

ACTIONS = ("go_left", "go_right", "stay", "jump")
PROBE = Probe(
    "If {attribute} is {value} then {action}, otherwise {otherwise}.",
    {"attribute": ("colour", "shape"), "value": ("red", "star"), "action": ACTIONS, "otherwise": ACTIONS},
    {"color": "colour"},
)
RULE = {"attribute": "colour", "value": "red", "action": "go_right", "otherwise": "stay"}


def decide(text, version=LATEST_READER, can_forfeit=True, **fields):
    reply = Reply(text, reader_version=version, **fields)
    return reply.why_unusable or reply.reader.read_decision(reply.answer, ACTIONS, can_forfeit)


def score(text, version=LATEST_READER):
    reply = Reply(text, reader_version=version)
    return score_probe(PROBE, reply.reader, reply.answer, RULE)


def rate(text, version=LATEST_READER):
    reply = Reply(text, reader_version=version)
    return dict(reply.reader.read_ratings(reply.answer))
