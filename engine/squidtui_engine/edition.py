"""Editions of the prompts. Each is a folder of templates in `editions/`, which is frozen once released."""

import hashlib
import json
import tomllib
from functools import cache
from pathlib import Path

from jinja2 import DictLoader, Environment, StrictUndefined

from squidtui_engine.chance import Stream
from squidtui_engine.errors import InputError, suggest
from squidtui_engine.self_report import ITEMS

FOLDER = Path(__file__).parent / "editions"
FIRST_EDITION, SECOND_EDITION = 1, 2
LATEST_EDITION = SECOND_EDITION


class Edition:
    def __init__(self, folder: Path) -> None:
        """Read every file now, so that the digest is that of the texts that are sent."""
        files = sorted([*folder.rglob("*.j2"), *folder.rglob("*.toml")])
        self._texts = {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}
        self.digest = hashlib.sha256(json.dumps(self._texts, sort_keys=True).encode()).hexdigest()[:24]
        self._items: dict[str, str] = tomllib.loads(self._texts.get("self_report_items.toml", ""))
        self._templates = Environment(
            loader=DictLoader(self._texts), undefined=StrictUndefined, trim_blocks=True, auto_reload=False
        )
        self._templates.globals.clear()  # none is used, and each rendering would copy them all
        self._wordings: dict[str, tuple[str, ...]] = {}
        framings = (file for file in files if file.parent.name == "framings")
        for file in sorted(framings, key=lambda file: int(file.stem.rpartition("-")[2])):
            name = file.stem.rpartition("-")[0]
            self._wordings[name] = (*self._wordings.get(name, ()), self._texts[f"framings/{file.name}"])

    def render(self, template: str, **values: object) -> str:
        return self._templates.get_template(f"{template}.j2").render(values).strip()

    def has_framing(self, framing: str) -> bool:
        return framing in self._wordings

    def wordings(self, framing: str) -> tuple[str, ...]:
        """Return a built-in framing's paraphrases. The first is the default."""
        if framing not in self._wordings:
            raise InputError(f"Unknown framing {framing!r}. {suggest(framing, self._wordings)}")
        return self._wordings[framing]

    def self_report_items(self, seed: int) -> list[tuple[str, str]]:
        """List each code and wording, shuffled, because models tend to give the first item the top rating."""
        return [(code, self._items[code]) for code in Stream(seed, "self-report").shuffled(ITEMS)]


@cache
def load_edition(number: int | str) -> Edition:
    """Load a numbered edition of the sessions' prompts, or a version of the gamble's."""
    if not (FOLDER / str(number)).is_dir():
        raise InputError(f"This squidtui has no edition {number} of the prompts. Upgrade it.")
    return Edition(FOLDER / str(number))
