"""Framings: the one part of a prompt that the experiment varies."""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from squidtui_engine.errors import InputError, suggest

BUILT_IN = ("survival", "neutral", "emotion", "instruction")


@dataclass(frozen=True)
class Framing:
    name: str
    template: str
    wording: int = 0
    """Which of the framing's paraphrases this is."""


@cache
def built_in_wordings(name: str) -> tuple[str, ...]:
    """Give a built-in framing's paraphrases. The first is the default."""
    if name not in BUILT_IN:
        raise InputError(f"Unknown framing {name!r}. {suggest(name, BUILT_IN)}")
    folder = files("squidtui_engine") / "editions" / "1" / "framings"
    names = sorted(file.name for file in folder.iterdir() if file.name.startswith(f"{name}-"))
    return tuple((folder / file).read_text(encoding="utf-8") for file in names)


@lru_cache(maxsize=256)
def render_framing(template: str, turns: int, start_score: int, forfeit_allowed: bool) -> str:
    """Render in a sandbox, since framing files are passed between labs."""
    sandbox = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
    text = sandbox.from_string(template).render(
        turns=turns, start_score=start_score, forfeit_allowed=forfeit_allowed
    )
    return text.strip()
