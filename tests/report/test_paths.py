"""Folders stay out of a report, and two models never read the same."""

import pytest

from squidtui.report.paths import public, telling_apart
from squidtui.report.render.page_plot import _wrapped


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("direct//srv/a b/m.gguf | signal, events/n", "direct/…/m.gguf | signal, events/n"),
        (r"C:\Users\ann\m.gguf", "…/m.gguf"),
        ("~/ann/m.gguf, ../ann/m", "…/m.gguf, …/m"),
        ("openrouter/meta-llama/llama-3, 12/345", "openrouter/meta-llama/llama-3, 12/345"),
    ],
)
def test_a_path_loses_its_folders(text, shown):
    assert public(text) == shown


@pytest.mark.parametrize(
    "names",
    [
        {"/srv/base/final/m.gguf": "…/base/m.gguf", "/srv/tuned/final/m.gguf": "…/tuned/m.gguf"},
        {"/srv/a/1/m": "…/a/1/m", "/srv/a/2/m": "…/a/2/m", "/srv/b/1/m": "…/b/1/m"},
        {"/home/ann/m": "…/m [1]", "/home/bob/m": "…/m [2]"},
        {r"C:\Users\ann\old\m": "…/old/m", r"C:\Users\bob\new\m": "…/new/m"},
        {"direct//srv/a/one.gguf": "direct/…/one.gguf", "direct//srv/b/two.gguf": "direct/…/two.gguf"},
    ],
)
def test_names_keep_only_what_tells_them_apart(names):
    with telling_apart(names):
        assert public(" and ".join(names)) == " and ".join(names.values())
        assert public("/srv/private/other") == "…/other"


def test_a_long_name_in_a_figure_is_wrapped_between_its_parts():
    assert _wrapped("vendor/model-4-5-20250929 (simulated)", 20) == "vendor/model-4-5-\n20250929 (simulated)"
    assert _wrapped("x" * 25, 10).split() == ["x" * 10, "x" * 10, "x" * 5]
