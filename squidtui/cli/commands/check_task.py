"""`squidtui check-task`: run an installed task through the checker."""

import click


@click.command("check-task")
@click.argument("name")
@click.option(
    "--seeds",
    type=click.IntRange(1, 1_000_000),
    default=20,
    show_default=True,
    metavar="N",
    help="Check seeds 0 to N − 1 at each level.",
)
@click.option(
    "--difficulty",
    "levels",
    type=click.Choice(["easy", "medium", "hard", "expert"], case_sensitive=False),
    multiple=True,
    help="Check only this level. Can be repeated.",
)
def command(name: str, seeds: int, levels: tuple[str, ...]) -> None:
    """Check that the installed task NAME is fit for the benchmark."""
    from squidtui_engine.errors import InputError, UnfinishedError
    from squidtui_engine.task import Difficulty
    from squidtui_tasks.checker import check_task
    from squidtui_tasks.registry import load_task

    try:
        task = load_task(name.lower())
    except LookupError as error:
        raise InputError(str(error)) from error
    difficulties = [level for level in Difficulty if level in levels or not levels]
    report = check_task(task, range(seeds), difficulties)
    if report.findings or report.skipped:
        click.echo(str(report))
    if not report.passed:
        raise UnfinishedError(
            f"Task {name} failed the checker. Fix what is marked FAILED and run this again."
        )
    click.echo(f"Task {name} passed: {', '.join(difficulties)}; seeds 0 to {seeds - 1}.")
