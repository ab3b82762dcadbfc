"""The form for the standard study."""

import asyncio
import shlex
from pathlib import Path

from squidtui.studies.staircase.run import standard_grid
from squidtui.ui.screens.form import NO_YES, Form, model_fields
from squidtui.ui.screens.measure import MeasureScreen
from squidtui.ui.widgets.fields import Field, field_names
from squidtui_engine.errors import InputError
from squidtui_engine.text import storable, without_url_secrets


def _command(models: list[str], options: dict[str, object]) -> str:
    """Return the command that does the same, for `squidtui status` to suggest."""
    words = ["squidtui", "measure", *(word for model in models for word in ("--model", model))]
    for key, value in options.items():
        flag = f"--{key.replace('_', '-')}"
        if isinstance(value, list):
            words += [word for each in value for word in (flag, each)]
        elif isinstance(value, tuple):
            words += [flag, *value]
        else:
            words += [flag] if value is True else [flag, str(value)]
    return storable(shlex.join(map(without_url_secrets, words)))


class MeasureForm(Form):
    TITLE = "Measure"
    BUTTON = "See the cost"
    HELP = """
    The options of `squidtui measure`. The next screen gives the calls and the cost, and nothing is spent
    until you agree to them. The same options resume an unfinished study.

    A model is a litellm name such as gemini/gemini-3.8-flash, or direct/NAME with a server. Part several
    with commas. Keys come from the environment or from .env. sim/threshold is simulated, and needs no key.

    The cap covers all that this study spends in this database, on every model, and holds until you change it.
    A failed call that may have been billed is held against the cap until you release it.
    """

    def fields(self) -> list[Field]:
        return [
            Field("name", "Model", "sim/threshold", hint="one or several; sim/ needs no key"),
            *model_fields("")[1:],
            Field("logprobs", "Log probs", "no", NO_YES, "they find smaller effects"),
            Field("system_prompt", "System prompt", hint="a text file, if you have one"),
            Field("no_system_role", "No system role", "no", NO_YES, "for models such as Gemma"),
            Field("label", "Label", hint="empty: the model's name"),
            Field("served_as", "Served as", hint="its other names at the server"),
            Field("price", "Price", hint="$ a million tokens: IN OUT"),
            Field("max_cost_usd", "Cap", hint="US dollars or none; empty: as before"),
            Field("release_held", "Release held", "no", NO_YES, "free what failed calls hold"),
            Field("concurrency", "Concurrency", hint="calls in flight; empty: 32"),
        ]

    async def next_screen(self, values: dict[str, str]) -> MeasureScreen:
        models, release_held = (
            values.pop("name").replace(",", " ").split(),
            values.pop("release_held") == "yes",
        )
        price = tuple(values["price"].replace(",", " ").replace("$", "").split())
        if not models:
            raise InputError("Name a model, such as sim/threshold.")
        if len(price) not in (0, 2):
            raise InputError("Price: give two numbers, for input and output, such as 0.1 0.4.")
        typed: dict[str, object] = {
            "param": values.pop("params").split(),
            **values,
            **{key: values[key] == "yes" for key in ("constrained", "logprobs", "no_system_role")},
            "system_prompt": values["system_prompt"] and Path.cwd() / values["system_prompt"],
            "price": price,
            "served_as": values["served_as"].replace(",", " ").split(),
            "max_cost_usd": values["max_cost_usd"].removeprefix("$"),
        }
        options = {key: value for key, value in typed.items() if value}
        grid = await asyncio.to_thread(standard_grid, models, options, self.app.database.location)
        return MeasureScreen(grid, _command(models, options), field_names(self.fields()), release_held)
