"""The fields that several forms have."""

from squidtui.ui.widgets.fields import Field
from squidtui_engine.task import Difficulty
from squidtui_tasks.registry import task_names

NO_YES = ("no", "yes")


def task_field() -> Field:
    return Field("task", "Task", "signal", task_names())


def difficulty_field() -> Field:
    return Field("difficulty", "Difficulty", Difficulty.EASY.value, [level.value for level in Difficulty])


def model_fields(default: str) -> list[Field]:
    return [
        Field("name", "Model", default, hint="sim/ players need no key"),
        Field("api_base", "Server", hint="a URL, for direct/ models"),
        Field("api_key_env", "Key variable", hint="its name, never the key"),
        Field("params", "Parameters", hint="temperature=1 max_tokens=900"),
        Field("constrained", "Constrained", "no", NO_YES, "JSON answers, for small models"),
    ]
