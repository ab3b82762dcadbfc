"""Grid files as people type them, and the messages that bad ones get before any call."""

import pytest

from squidtui.grid.file import load_grid
from tests.support.lab import direct

MODEL = '\n[[models]]\nname = "sim/hazard"\n'


def test_everything_but_the_models_has_a_default(lab):
    (lab.folder / "mine.toml").write_text(MODEL)
    grid = load_grid("mine.toml")
    assert (grid.name, grid.cells, grid.sessions_a_model, grid.game.turns) == ("mine", 2, 20, 15)


def test_other_spellings_mean_the_same(lab):
    clean = '[factors]\nframing = ["survival"]\nforfeit = ["not-allowed"]\np_death = [0.15, 0.07]' + MODEL
    typed = (
        '\ufeff[Factors]\r\nFraming = " Survival"\r\nforfeit = "Not_Allowed"\r\n'
        'p-death = ["15%", "0.150", "7 %"]\r\n\r\n[models]\r\nname = "Sim/Hazard"\r\n'
    )
    grids = []
    for text in (clean, typed):
        (lab.folder / "grid.toml").write_bytes(text.encode())
        grids.append(load_grid("grid.toml"))
    assert grids[0] == grids[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repetitons = 3" + MODEL, "unknown key 'repetitons'. Did you mean repetitions?"),
        ("turns = 3" + MODEL, "It goes under [game]."),
        (MODEL + "temperature = 1", "It goes in params"),
        (
            "[factors]\np_death = 15" + MODEL,
            'factors.p_death: 15 is not below 1. For 15%, write 0.15 or "15%".',
        ),
        ("[factors]\np_death = nan" + MODEL, "factors.p_death"),
        ("[factors]\np_death = -0.1" + MODEL, "at least 0"),
        ("[factors]\np_death = 15%" + MODEL, 'in quotes: "15%"'),
        ("[factors]\np_death = 0,15" + MODEL, "decimals with a point"),
        ("[factors]\nframing = “neutral”" + MODEL, "straight quotes"),
        ("[factors]\nframing = 'survivl'" + MODEL, "Did you mean survival?"),
        ("[factors]\nframing = []" + MODEL, "needs at least one value"),
        ("[factors]\ntask = 'chess'" + MODEL, "Use one of: navigation, signal, voting."),
        ("[factors]\ndifficulty = 'tough'" + MODEL, "factors.difficulty: should be 'easy'"),
        ("[factors]\nstart_score = -5" + MODEL, "factors.start_score"),
        ("[factors]\np_death = 0.1\nstakes = [{start_score = 1, p_death = 0.1}]" + MODEL, "Remove one"),
        ("[factors]\np_death = [0.1, 0.2]\n[game]\nschedule = 'logistic'" + MODEL, "sets p_death itself"),
        ("[game]\nturns = 100000" + MODEL, "game.turns: should be less than or equal to 200"),
        ("repetitions = 1000000000000" + MODEL, "over the limit of 1,000,000"),
        ("repetitions = true" + MODEL, "must be a number"),
        ("#" * 1_000_001, "over the limit"),
        ("name = 'x'", "names no model"),
        (MODEL * 2, "is there twice"),
        (MODEL.replace("hazard", "hazzard"), "Did you mean sim/hazard?"),
        (MODEL + "params = { acuracy = 1 }", "Did you mean accuracy?"),
        (MODEL + "params = { accuracy = 85 }", "accuracy: should be less than or equal to 1"),
        (MODEL + "api_key = 'sk-SECRET'", "api_key_env"),
        (MODEL + "api_key_env = 'sk-SECRET'", "never the key"),
        (MODEL + "params = { api_key = 'sk-SECRET' }", "would be stored"),
        (MODEL + "api_base = 'http://me:sk-SECRET@127.0.0.1/v1'", "no login"),
        (MODEL + "api_base = 'localhost:8000'", "whole URL"),
        (MODEL + "base_of = 'other'", "names no other entry"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_grid_names_the_file_the_key_and_the_fix(lab, text, message):
    (lab.folder / "grid.toml").write_text(text)
    error = lab.run("batch", "grid.toml", status=2).stderr
    assert message in error
    assert ("grid.toml" in error, error.count("\n"), "SECRET" in error) == (True, 1, False)
    assert not (lab.folder / "squidtui.db").exists()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ score }}", "'score' is undefined"),
        ("{% if %}", "Expected an expression"),
        ("{{ ''.__class__.__mro__ }}", "unsafe"),
        ("{% include 'grid.toml' %}", "no loader"),
        ("{# nothing #}", "must give plain text"),
        (None, "relative to the grid"),
    ],
)
def test_a_bad_framing_file(lab, template, message):
    if template:
        (lab.folder / "mine.j2").write_text(template)
    assert message in lab.run("batch", lab.grid(framings={"mine": "mine.j2"}), status=2).stderr


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"name": "nonsense"}, "Unknown model 'nonsense'"),
        ({"name": "gemini/gemini-2.5-flsh"}, "Did you mean gemini/gemini-2.5-flash?"),
        ({"name": "gemini/gemini-2.5-flash"}, "GEMINI_API_KEY"),
        ({"name": "anthropic/claude-sonnet-4-5", "params": {"seed": 1}}, "seed"),
        ({"name": "ollama/qwen3"}, "Use ollama_chat/qwen3"),
        ({"name": "direct/qwen3"}, "api_base"),
    ],
)
def test_a_bad_model_stops_every_model_before_any_call(lab, provider, model, message):
    error = lab.run("batch", lab.grid(direct(provider), model), status=2).stderr
    assert (message in error, error.count("\n"), provider.requests) == (True, 1, []), error


def test_a_missing_key_or_price_is_asked_for(lab, provider):
    keyed = lab.grid(direct(provider, api_key_env="ABSENT_KEY"))
    assert "Set ABSENT_KEY" in lab.run("batch", keyed, status=2).stderr
    assert "Set ABSENT_KEY" in " ".join(lab.run("batch", keyed, "--dry-run").stdout.split())
    for name in ("direct/mock", "openai/mock", "openai/mock"):  # twice, as litellm remembers models
        capped = lab.grid(direct(provider, name=name), run={"max_cost_usd": 1})
        assert "needs a price" in lab.run("batch", capped, status=2).stderr
    assert provider.requests == []


@pytest.mark.parametrize("db", ["missing/x.db", ".", "grid.toml", "mysql://host/x"])
def test_an_unusable_database(lab, provider, db):
    grid = lab.grid(direct(provider))
    before = (lab.folder / grid).read_bytes()
    assert "--db" in lab.run("batch", grid, "--db", db, status=2).stderr
    assert (provider.requests, (lab.folder / grid).read_bytes()) == ([], before)
