"""Every hosted model that the docs name can be used as they show it."""

import re
import tomllib
from datetime import date
from pathlib import Path

import pytest

from squidtui.players.providers.cautions import cautions
from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec

ROOT = Path(__file__).parents[3]
FILES = ["README.md", "docs/*.md", "examples/*.toml", "squidtui/grid/starter.toml", "squidtui/ui/**/*.py"]
CHOSEN_ON = date(2026, 12, 25)
"""Move this on when choosing the models anew. It is fixed, so that time alone fails no test."""
NAME = re.compile(r"\b(?:gemini|openai|anthropic|xai|mistral|groq|deepseek|openrouter)/[a-z][\w./-]*\w")


def mentions():
    for path in sorted(path for pattern in FILES for path in ROOT.glob(pattern)):
        lines = path.read_text(encoding="utf-8").splitlines()
        for line, after in zip(lines, [*lines[1:], ""], strict=True):
            for name in NAME.findall(line):
                params = {}
                if table := re.match(r"(?:# )?(params = .*)", after):
                    params = tomllib.loads(table[1])["params"]
                for key, value in re.findall(r"(?:--param |\()(\w+)=([\w.]+)", line):
                    params[key] = float(value) if value[0].isdigit() else value
                yield pytest.param(name, params, id=f"{path.name}-{name}")


MENTIONS = list(mentions())


def test_the_models_and_their_params_are_found():
    assert sum(bool(mention.values[1]) for mention in MENTIONS) >= 5


@pytest.mark.parametrize(("name", "params"), MENTIONS)
def test_a_documented_model_is_listed_alive_and_takes_its_params(name, params):
    model = Model(ModelSpec(name=name, params=params), 30)
    assert model.price is not None
    assert not model.dropped_params
    assert cautions(model, 3000, CHOSEN_ON) == []
