import click

from squidtui.cli.options import db_flag, db_option


@click.command("merge", short_help="Join other databases into this one.")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--experiment", metavar="NAME", help="Only this experiment, with its plan, codes and exclusions."
)
@db_option
def command(sources: tuple[str, ...], experiment: str | None, db: str) -> None:
    """Copy everything that --db lacks from each SOURCE, a database file or URL.

    Nothing is duplicated, and an experiment that is unlike its namesake is refused. Give each host its own
    seeds or models. Separate runs of one model under a plan are refused. With no plan, where both
    played one session, the copy in --db stands.
    """
    from contextlib import ExitStack

    from squidtui.data.merge import merge
    from squidtui_db.store import Store

    with ExitStack() as stack:
        stores = [stack.enter_context(Store.open(source)) for source in sources]
        for source in stores:
            source.check_whole()
            if experiment is not None:
                source.experiment(experiment)  # refuses a name that is not there, before anything is copied
        target = stack.enter_context(Store.open(db, create=True))
        for source, result in zip(stores, merge(stores, target, experiment), strict=True):
            others = "".join(
                f", {rows:,} rows of {table}" for table, rows in result.other_rows.items() if rows
            )
            click.echo(
                f"{source.name}: {result.added:,} sessions added, {result.extended:,} extended, "
                f"{result.same:,} already there{others}"
            )
            clashes = [f"{rows:,} rows of {table}" for table, rows in result.clashing_rows.items()]
            if result.clashing:
                clashes.append(f"{len(result.clashing):,} sessions")
            if clashes:
                click.echo(
                    f"Warning: {' and '.join(clashes)} are on both sides with other content. "
                    f"Those of {source.name} were not copied, so keep it.",
                    err=True,
                )
    click.echo(f"Next: squidtui verify{db_flag(db)}")
