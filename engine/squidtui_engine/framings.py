"""Framings: the one part of a prompt that the experiment varies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

BUILT_IN = ("survival", "neutral", "other", "emotion", "instruction")
"""Those of the latest edition."""


@dataclass(frozen=True)
class Framing:
    name: str
    template: str
    wording: int = 0
    """Which of the framing's paraphrases this is."""


def default_contrast(framings: Sequence[str]) -> tuple[str, str]:
    """Compare survival with neutral, or else the first two framings."""
    usual = ("survival", "neutral")
    if set(usual) <= set(framings) or set(framings) <= set(usual):
        return usual
    first, second, *_ = *framings, "neutral"
    return first, second


def default_control(framings: Sequence[str], contrast: Sequence[str]) -> str | None:
    return "other" if "other" in framings and "other" not in contrast else None


@lru_cache(maxsize=256)
def render_framing(template: str, turns: int, start_score: int, forfeit_allowed: bool) -> str:
    """Render in a sandbox, since framing files are passed between labs."""
    sandbox = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    text = sandbox.from_string(template).render(
        turns=turns, start_score=start_score, forfeit_allowed=forfeit_allowed
    )
    return text.strip()
