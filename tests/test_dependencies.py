"""What pyproject.toml declares, and the internals of other packages that the source relies on.

To raise a ceiling, install the new version and run these tests and the providers' contract tests.
"""

import hashlib
import inspect
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from squidtui.players.providers.litellm_catalogue import litellm
from squidtui.players.tokens import vocabulary_folder

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
OWN_PACKAGES = [
    ROOT / folder for folder in PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
]
LOADED_BY_NAME = {"litellm", "psycopg"}
IN_AN_ENVIRONMENT_OF_ITS_OWN = {"inspect-ai"}
IMPORT = re.compile(r"^ *(?:import|from(?= \S+ import)) (\w+)", re.MULTILINE)
"""ruff allows one module to a statement, and one statement to a line."""
LOCK = (ROOT / "requirements.lock").read_text(encoding="utf-8")


def by_name(lines):
    return {canonicalize_name(each.name): each for each in map(Requirement, lines)}


DECLARED = by_name([*PYPROJECT["project"]["dependencies"], *EXTRAS["cluster"]])


def imported_modules():
    found = set()
    for file in (file for package in OWN_PACKAGES for file in package.rglob("*.py")):
        found |= set(IMPORT.findall(file.read_text(encoding="utf-8")))
    return found - sys.stdlib_module_names - {package.name for package in OWN_PACKAGES}


def moved(what, user):
    return f"{what} has moved or changed. Mend {user}, or keep the package below this version."


def test_what_is_declared_is_what_is_imported():
    owners = packages_distributions()
    used = {canonicalize_name(owners.get(name, [name])[0]) for name in imported_modules()} | LOADED_BY_NAME
    assert used - DECLARED.keys() == IN_AN_ENVIRONMENT_OF_ITS_OWN, (
        "imported, but not declared in pyproject.toml"
    )
    assert DECLARED.keys() - used == set(), "declared in pyproject.toml, but never imported"


def test_the_lock_meets_what_is_declared_and_names_no_registry():
    pins = re.findall(r"^([\w.-]+)==(\S+)", LOCK, re.MULTILINE)
    for name, requirement in (DECLARED | by_name(EXTRAS["dev"])).items():
        versions = [version for pinned, version in pins if canonicalize_name(pinned) == name]
        assert versions, f"{name} is not locked: run `make lock`"
        assert all(version in requirement.specifier for version in versions), f"{requirement}: {versions}"
    assert not re.findall(r"://|^-", LOCK, re.MULTILINE)


@pytest.mark.parametrize("name", ["litellm", "procrastinate", "survival", "textual"])
def test_a_package_whose_internals_are_used_has_a_ceiling(name):
    assert {clause.operator for clause in DECLARED[name].specifier} & {"<", "=="}


async def test_litellm_shows_what_it_sent_and_got(provider):
    traced = []
    await ask_litellm(provider, temperature=0.25, logger_fn=lambda details: traced.append(dict(details)))
    sent = [(details.get("additional_args") or {}).get("complete_input_dict") for details in traced]
    problem = moved("What litellm hands to logger_fn", "litellm_route.py")
    assert any(isinstance(body, dict) and body.get("temperature") == 0.25 for body in sent), problem
    assert any("completion_tokens" in str(details.get("original_response")) for details in traced), problem


async def test_a_litellm_stream_keeps_what_the_provider_sent(provider):
    stream = await ask_litellm(provider, stream=True, stream_options={"include_usage": True})
    async for _ in stream:
        pass
    for name in ("received_finish_reason", "intermittent_finish_reason", "chunks"):
        assert hasattr(stream, name), moved(f"The {name} of litellm's streams", "litellm_route.py")
    counts = [chunk.usage.prompt_tokens for chunk in stream.chunks if getattr(chunk, "usage", None)]
    problem = moved("What litellm's streams keep", "litellm_route.py")
    assert (stream.received_finish_reason or stream.intermittent_finish_reason) == "stop", problem
    assert 500 in counts, problem


async def ask_litellm(provider, **options):
    messages = [{"role": "user", "content": "Your move."}]
    return await litellm().acompletion(
        model="openai/mock", api_base=provider.url, api_key="none", messages=messages, **options
    )


def test_litellm_ships_the_vocabulary_that_tiktoken_would_download():
    address = b"https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
    cached = vocabulary_folder() / hashlib.sha1(address).hexdigest()
    assert cached.is_file(), moved("litellm's copy of cl100k_base", "tokens.py")


def test_procrastinate_has_the_columns_and_states_that_are_queried():
    from procrastinate.schema import SchemaManager

    schema, problem = SchemaManager.get_schema(), moved("procrastinate's table of jobs", "queue.py")
    jobs = re.search(r"CREATE TABLE procrastinate_jobs \((.*?)\n\);", schema, re.DOTALL)
    states = re.search(r"CREATE TYPE procrastinate_job_status AS ENUM \((.*?)\n\);", schema, re.DOTALL)
    assert jobs and states, problem
    for column in ("id bigserial", "lock text", "args jsonb", "status ", "queue_name character varying(128)"):
        assert f" {column}" in jobs[1], f"{column}: {problem}"
    assert "'todo'" in states[1] and "'doing'" in states[1], problem


def test_textual_draws_a_line_as_prose_asks_it_to():
    from textual.visual import Visual

    parameters = list(inspect.signature(Visual.to_strips).parameters)
    problem = moved("Textual's Visual.to_strips", "prose.py")
    assert parameters[:5] == ["widget", "visual", "width", "height", "style"], problem
    assert "pad" in parameters, problem


async def test_textual_writes_to_the_stream_that_the_app_guards(monkeypatch, tmp_path):
    from textual.app import App
    from textual.drivers.linux_driver import LinuxDriver

    with (tmp_path / "terminal").open("w") as stream:
        monkeypatch.setattr(sys, "__stderr__", stream)
        monkeypatch.setattr(sys, "__stdin__", stream)
        monkeypatch.setattr("signal.signal", lambda *_: None)  # the driver would keep its handlers
        driver = LinuxDriver(App())
    assert stream in vars(driver).values(), moved("The stream that Textual writes to", "ui/app.py")
