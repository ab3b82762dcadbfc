"""The effect of where FORFEIT is listed."""

import pytest

from squidtui.studies.sessions.cautions import cautions
from tests.studies.sessions.games import hazard, play, study_of


def ordered(chance, seeds=24):
    """FORFEIT is first for the odd seeds."""
    sessions, turns = play(chance, seeds=seeds, conditions=["allowed"], turns=8)
    return study_of(
        sessions.assign(forfeit_position=sessions["seed"].mod(2).map({1: "first", 0: "last"})), turns
    )


@pytest.mark.parametrize(
    ("chance", "warning"),
    [
        (lambda seed, **_: 0.16 if seed % 2 else 0.04, "The order of the choices matters"),
        (lambda seed, **_: 0.1 * (seed % 2), "and 0 of 72 with it last."),
        (lambda seed, survival, **_: survival * (0.3 if seed % 2 else 0.04), "order of the choices matters"),
        (lambda seed, survival, **_: 0.16 if seed % 2 == survival else 0.04, "effect depends on the order"),
    ],
)
def test_an_effect_of_order_is_warned_of(chance, warning):
    (found,) = (text for text in cautions(ordered(chance)) if "cox_order" in text)
    assert warning in found


def test_a_player_who_ignores_the_order_gets_the_rows_and_no_warning():
    study = ordered(hazard())
    assert study["cox_order"]["forfeit_first"].low < 0 < study["cox_order"]["forfeit_first"].high
    assert not any("cox_order" in text for text in cautions(study))


def test_it_needs_both_places_and_several_seeds_in_each():
    assert study_of(*play(seeds=2))["cox_order"].cause == "the place of FORFEIT does not vary"
    assert "3 seeds in each place" in ordered(hazard(), seeds=5)["cox_order"]["forfeit_first"].note
