"""The options that stand for a grid's `[[models]]` entry and `[run]` table, where there is no grid."""

from collections.abc import Callable
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., None])


def model_options(capped: str) -> Callable[[F], F]:
    """`capped` says what the cost cap covers."""
    options = (
        click.option("--label", metavar="NAME", help="What its data are stored under. The name by default."),
        click.option("--api-base", metavar="URL", help="Its server, such as http://127.0.0.1:8000/v1."),
        click.option("--api-key-env", metavar="VARIABLE", help="The variable that holds its key."),
        click.option(
            "--param", metavar="KEY=VALUE", multiple=True, help="Such as temperature=1. Repeat for more."
        ),
        click.option(
            "--constrained", is_flag=True, help="Ask for JSON that fits a schema, for a small model."
        ),
        click.option(
            "--price", metavar="IN OUT", type=float, nargs=2, help="US dollars for a million tokens."
        ),
        click.option(
            "--max-cost-usd",
            metavar="USD",
            help=f"A cap on {capped}. It holds until you raise it, or lift it with none.",
        ),
        click.option(
            "--served-as",
            metavar="NAME",
            multiple=True,
            help="A name that the server gives to this same model. Repeat for more.",
        ),
        click.option("--concurrency", metavar="N", type=int, help="The most calls in flight: 32 by default."),
    )

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_AS_OPTIONS = {
    "run.max_cost_usd:": "--max-cost-usd:",
    "add served_as = ": "add --served-as ",
    "api_key_env names": "--api-key-env names",
    "max_cost_usd = ": "--max-cost-usd ",
    "max_cost_usd needs": "--max-cost-usd needs",
    "price = { input = 0.1, output = 0.4 } to its entry": "--price 0.1 0.4",
    "its price = { input = ..., output = ... } in the grid": "its --price IN OUT",
    "give the model a new label": "give the model a new --label",
    "check api_base": "check --api-base",
    "check name and api_base": "check --model and --api-base",
}


def in_terms_of_options(message: str) -> str:
    """Reword advice about a grid's keys for someone who has no grid."""
    for key, option in _AS_OPTIONS.items():
        message = message.replace(key, option)
    return message
