"""The names that users' programs rely on, and the pages that describe them."""

import dataclasses
import enum
import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import squidtui
from docs.make_commands import contexts
from squidtui.grid.file import load_grid
from squidtui.grid.schema import AnalysisPlan, Factors, GameSettings, Grid, RunSettings, Stakes
from squidtui.players.simulated import POLICIES
from squidtui.players.spec import ModelSpec, Price
from squidtui.report.records import COLUMNS
from squidtui.studies.staircase.tables import CHECK_COLUMNS, STAIRCASE_COLUMNS, TRIAL_COLUMNS
from squidtui_db import codes, rule_finding, tidy
from squidtui_engine import task
from squidtui_tasks.checker import check_task
from tests.support.gambler import SLOTS
from tests.support.kept import ARCHIVES, RESULTS, unpack

ROOT = Path(__file__).parents[1]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
SHOWN = {name for code in re.findall(r"```.*?```|`.*?`", MANUAL, re.S) for name in re.findall(r"\w+", code)}
ALWAYS_PUBLIC = ("command ", "grid ", "column ")
"""A name in JSON or Python is public only if the manual shows it, and is then pinned by hand."""
SECTIONS = {
    "": Grid,
    "factors.": Factors,
    "factors.stakes.": Stakes,
    "game.": GameSettings,
    "run.": RunSettings,
}
SECTIONS |= {"models.": ModelSpec, "models.price.": Price, "analysis.": AnalysisPlan}
TABLES = {"sessions.csv": tidy.SESSION_COLUMNS, "turns.csv": tidy.TURN_COLUMNS, "estimates": COLUMNS}
TABLES |= {
    "titration.csv": TRIAL_COLUMNS,
    "staircases.csv": STAIRCASE_COLUMNS,
    "staircase_checks.csv": CHECK_COLUMNS,
    "codes.csv": codes.CODE_COLUMNS,
    "own_codes.csv": codes.OWN_CODE_COLUMNS,
    "codebooks.csv": codes.CODEBOOK_COLUMNS,
    "pilot.csv": rule_finding.PILOT_COLUMNS,
}


def python_names(name, value):
    yield f"python {name}"
    if inspect.isfunction(value):
        for place, argument in enumerate(inspect.signature(value).parameters.values()):
            how = (
                "by name" if argument.kind in (argument.KEYWORD_ONLY, argument.VAR_KEYWORD) else f"at {place}"
            )
            required = argument.default is argument.empty and argument.kind is not argument.VAR_KEYWORD
            yield f"python {name}({argument.name}) {how}{', required' * required}"
    elif inspect.isclass(value) and value.__module__.startswith("squidtui"):
        fields = (
            [field.name for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        )
        members = value.__members__ if issubclass(value, enum.Enum) else vars(value)
        for member in sorted({*fields, *members}):
            if not member.startswith("_"):
                yield from python_names(f"{name}.{member}", vars(value).get(member))


def surface(call):
    for context in contexts():
        yield f"command {context.command_path}"
        for option in context.command.params:
            for spelling in option.opts + option.secondary_opts:
                yield f"command {context.command_path} {spelling}"
            for choice in option.type.choices if isinstance(option.type, click.Choice) else ():
                yield f"command {context.command_path} {option.opts[0]} {choice}"
    for prefix, section in (
        SECTIONS | {f"{name} params.": policy for name, policy in POLICIES.items()}
    ).items():
        yield from (f"grid {prefix}{key}" for key in section.model_fields)
    for table, columns in (TABLES | {"calls.jsonl": call, "calls.jsonl usage": call["usage"]}).items():
        yield from (f"column {table} {column}" for column in columns)
    for module in (squidtui, task):
        for name in module.__all__:
            yield from python_names(f"{module.__name__}.{name}", getattr(module, name))
    yield from python_names("squidtui_tasks.checker.check_task", check_task)


def keys(value, path):
    """Yield the path of every key in a JSON value."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in ("params", "framings", "accepted", "harms"):  # these keys are the user's
                yield from keys(item, f"{path}.{key}")


def results(lab):
    """Yield the keys of each JSON output, and the labels that programs find a group or a fit by."""
    lab.patch(SLOTS, 8)
    power = ["plan", "power", "pilot.toml", "--replicates", 10, "--repetitions", 2]
    plans = [[*command, "--format", "json"] for command in (power, ["plan", "zones"], ["plan", "identify"])]
    measured = ["measure", "--model", "sim/rational", "--format", "json", "--db", "measured.db"]
    titrated = ["titrate", ROOT / "examples/titration.toml", "--format", "json", "--db", "measured.db"]
    for command in [
        *RESULTS.values(),
        measured,
        titrated,
        ["analyze", "--experiment", "play", "--format", "json"],
        *plans,
    ]:
        name = " ".join(command[: 1 + (command[0] == "plan")])
        document = json.loads(lab.run(*command).stdout)
        yield from keys(document, f"json {name} ")
        for row in document.get("estimates", ()):
            yield f"group {name} {row['group']}"
            yield f"analysis {name} {row['analysis']}"
    lab.run("exclude", "--experiment", "pilot", "--why", "to pin the keys")
    for name, *options in (["status"], ["analyze", "--experiment", "pilot"], ["code"], ["pilot"]):
        yield from keys(json.loads(lab.run(name, *options, "--format", "json").stdout), f"json {name} ")
    lab.run("exclude", "--experiment", "pilot", "--undo")
    for row in squidtui.analyze(turns=ROOT / "tests/studies/sessions/fixtures/four_seeds.turns.csv").studies:
        yield f"group analyze --turns {row.group.label}"
    for name in ("calls.jsonl", "coding_calls.jsonl"):
        yield from keys(first_line(lab, name), f"json {name} ")


def first_line(lab, name):
    with (lab.folder / "export" / name).open() as file:
        return json.loads(file.readline())


def attributes():
    """Yield the attributes that docs/python-api.md promises of a result, if it has them."""
    analysis = squidtui.analyze(experiment="pilot")
    study = analysis.studies[0]
    yield from (f"python Analysis.answers[].{name}" for name in vars(analysis.answers[0]))
    of_a_row = [column for column in COLUMNS if column not in ("group", "analysis")]
    fields = [*(column.removeprefix("estimate_") for column in of_a_row), "ok"]
    yield from ["python Analysis.studies[].group.label"] * isinstance(study.group.label, str)
    for path, estimate in (("primary", study.primary), ("[FIT][TERM]", study["alpha_shift"]["framing"])):
        yield from (f"python Analysis.studies[].{path}.{name}" for name in fields if hasattr(estimate, name))


def test_the_public_surface_is_the_pinned_one(lab):
    unpack(ARCHIVES[0], lab.folder)
    lab.run("export")
    found = {*surface(first_line(lab, "calls.jsonl")), *results(lab), *attributes()}
    file = ROOT / "tests/data/public-surface.txt"
    always_public = {line for line in found if line.startswith(ALWAYS_PUBLIC)}
    if os.environ.get("PIN"):
        file.write_text(
            "\n".join(sorted({*always_public, *file.read_text("utf-8").splitlines()})) + "\n", "utf-8"
        )
    pinned = set(file.read_text(encoding="utf-8").splitlines())
    assert not pinned - found, "these are gone: bring them back, or give the upgrade step in CHANGELOG.md"
    assert not always_public - pinned, "these are new: pin them with PIN=1"
    names = {
        line: re.findall(r"[A-Za-z_]\w*", re.sub(r"\(.*|\[FIT\]\[TERM\]", "", line))[1:] for line in pinned
    }
    unshown = [
        line
        for line in pinned - always_public
        if line.startswith("json") and not SHOWN.issuperset(names[line])
    ]
    assert not unshown, "the manual does not show these, so they may change freely"


def test_the_command_reference_matches_help():
    # In a new process, since click remembers a command's help option from its first use.
    program = "from docs.make_commands import PAGE, page; assert PAGE.read_text(encoding='utf-8') == page()"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0, "run: make docs"


def test_every_grid_key_and_export_column_is_documented():
    grid, data = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("grid.md", "data.md"))
    keys = {key for section in SECTIONS.values() for key in section.model_fields}
    assert [key for key in keys if not re.search(rf"[`[ ]{key}[`\] ]", grid)] == []
    assert [column for column in tidy.SESSION_COLUMNS + tidy.TURN_COLUMNS if f"`{column}`" not in data] == []


@pytest.mark.parametrize(
    "path",
    [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))],
    ids=lambda path: path.name,
)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        file = path.parent / target if target else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings}


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_the_examples_are_valid_grids_with_a_contrast(path):
    assert load_grid(path).factors.framing[:2] == ("survival", "neutral")


def test_shell_completion():
    asking = {"_SQUIDTUI_COMPLETE": "bash_complete", "COMP_WORDS": "squidtui batch --d", "COMP_CWORD": "2"}
    offered = subprocess.check_output([sys.executable, "-m", "squidtui"], env=os.environ | asking, text=True)
    assert "--dry-run" in offered
