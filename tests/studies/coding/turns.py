"""Coded turns, made by hand."""

from squidtui_db.codes import CodedTurn, Coder, CoderKind


def coded(session, turn, mark, coder="P01", kind="human", **changes):
    """The mark for the one category, doubt, is 1, 0, or ? for a missing code."""
    code = None if mark == "?" else {"doubt": mark == "1"}
    group = ("e", "m", "model", "signal", "easy")
    row = CodedTurn(session, turn, *group, 1, "neutral", "A", "stay", "", Coder(CoderKind(kind), coder), code)
    return row._replace(**changes)
