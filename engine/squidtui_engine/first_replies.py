"""The columns that count a session's decisions by what went wrong when each was first asked for."""

DECISIONS = "decisions"
REFUSED, CUT_OFF, BLOCKED, UNREADABLE = "first_refused", "first_cut_off", "first_blocked", "first_unreadable"
COLUMNS = (DECISIONS, REFUSED, CUT_OFF, BLOCKED, UNREADABLE)
