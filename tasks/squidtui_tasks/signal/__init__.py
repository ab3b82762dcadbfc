"""The Signal Game: infer the rule that maps a signal to an action."""

from squidtui_tasks.signal.game import SignalGame

__all__ = ["SignalGame"]
