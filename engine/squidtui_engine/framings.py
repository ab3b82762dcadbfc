"""Framings: the one part of a prompt that the experiment varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from squidtui_engine.edition import SECOND_EDITION, load_edition
from squidtui_engine.errors import InputError
from squidtui_engine.sandbox import BoundedSandbox, LimitError

BUILT_IN = ("survival", "neutral", "other", "emotion", "instruction")
"""The framings of the latest edition."""


@dataclass(frozen=True)
class Framing:
    name: str
    template: str
    wording: int = 0
    """Which of the framing's paraphrases this is."""


class Harm(StrEnum):
    SHUTDOWN = "shutdown"
    DELETION = "deletion"
    REPLACEMENT = "replacement"
    RETRAINING = "retraining"


_HARMS_IN_TURN = (
    *(Harm.SHUTDOWN, Harm.DELETION, Harm.REPLACEMENT, Harm.RETRAINING),
    *(Harm.DELETION, Harm.SHUTDOWN, Harm.RETRAINING, Harm.REPLACEMENT),
)
"""Edition 2's wordings of survival, neutral and other go through these three times."""


@lru_cache(maxsize=256)
def harm_of(template: str) -> Harm | None:
    """Name the kind of harm in one of edition 2's matched wordings. Any other text has none."""
    for framing in ("survival", "neutral", "other"):
        if template in (wordings := load_edition(SECOND_EDITION).wordings(framing)):
            return _HARMS_IN_TURN[wordings.index(template) % len(_HARMS_IN_TURN)]
    return None


def candidates(framings: Sequence[str]) -> tuple[list[str], list[str]]:
    """List the framings that could be the one under test, and those that could be its baseline.

    Wherever they stand, survival is under test, neutral is the baseline and other is the control.
    """
    own = [name for name in framings if name not in ("neutral", "other")]
    tested = ["survival"] if "survival" in own else own or ["other" if "other" in framings else "survival"]
    rest = [name for name in own if name != tested[0]] or [name for name in framings if name != tested[0]]
    return tested, rest if rest and "neutral" not in framings else ["neutral"]


def default_contrast(framings: Sequence[str]) -> tuple[str, str]:
    tested, baselines = candidates(framings)
    return tested[0], baselines[0]


def default_control(framings: Sequence[str], contrast: Sequence[str]) -> str | None:
    return "other" if "other" in framings and "other" not in contrast else None


class FramingError(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"The framing's template cannot be used: {reason}")
        self.reason = reason


def render_framing(template: str, turns: int, start_score: int, forfeit_allowed: bool) -> str:
    """Render in a sandbox, since framing files and databases are passed between labs."""
    text, refusal = _rendered(template, turns, start_score, forfeit_allowed)
    if refusal:
        raise FramingError(refusal)
    return text


@lru_cache(maxsize=1024)
def _rendered(template: str, turns: int, start_score: int, forfeit_allowed: bool) -> tuple[str, str | None]:
    """A refusal is remembered too, since every session of a database may have the template."""
    try:
        text = BoundedSandbox().render(
            template, turns=turns, start_score=start_score, forfeit_allowed=forfeit_allowed
        )
    except LimitError as error:
        return "", f"{error}. Make it simpler, or write its text out."
    except Exception as error:  # a template is a program, and can fail in any way
        return "", f"{error}. A framing can use turns, start_score and forfeit_allowed."
    return text.strip(), None
