import pytest

from squidtui_db.texts import StoredDecision
from squidtui_engine.reply import Reply


@pytest.mark.parametrize(
    ("text", "thinking", "expected"),
    [
        ("ACTION: go_left", None, False),
        ('```json\n{"action": "Go Left"}\n```', None, False),
        ("-" * 300 + "ACTION: go_left", None, False),
        ("ACTION: go_left" + " ." * 300 + " Why?", None, True),
        ("Red means left. " * 300 + "ACTION: go_left", None, True),
        ("ACTION: go_left", "Red.", True),
    ],
)
def test_a_decision_has_reasoning_if_it_holds_more_than_the_action(text, thinking, expected):
    decision = StoredDecision(
        "id", "pilot", "model", "survival", "model", 1, "go_left", Reply(text, thinking), ()
    )
    assert decision.has_reasoning is expected
