"""The user's own codebook, from its file to every output."""

import json
import re

import pytest

from squidtui.studies.coding.codebook_file import load_codebook
from tests.support.wire import Say

BOOK = '''name = "mine"
[categories]
stays = """The writer
stays, naïvely."""
"Self doubt" = "=The writer is <b>unsure</b>."
'''


def judge(seen):
    """Say yes to the first category where the player stays, and no to all else."""
    first, *others = re.findall(r"\\n(\w+): <yes or no>", seen.prompt)
    lines = [f"{first}: {'yes' if 'ACTION: stay' in seen.prompt else 'no'}", *(f"{x}: no" for x in others)]
    return Say("\n".join(lines))


@pytest.fixture
def code(lab, provider):
    (lab.folder / "book.toml").write_text(BOOK, encoding="utf-8")
    provider.behave = judge
    return lambda *flags, status=0: lab.run(
        "code", "--model", "direct/judge", "--api-base", provider.url, *flags, status=status
    )


def play(lab, **keys):
    lab.run("batch", lab.grid({"name": "sim/hazard", "params": {"base_hazard": 0}}, **keys))


def test_one_coder_uses_three_codebooks_and_nothing_later_needs_the_file(lab, provider, code):
    play(lab)
    code()
    before, default = lab.exported("codes.csv"), lab.run("code", "--format", "json").stdout
    assert "self doubt" in code("--codebook", "book.toml").stdout
    assert "says tested" in code("--codebook", "test-awareness").stdout
    (lab.folder / "book.toml").unlink()
    assert "0 new calls" in code("--codebook", "mine").stderr
    assert provider.paid == 36

    assert lab.run("code", "--codebook", "motives", "--format", "json").stdout == default
    assert "Cohen" not in lab.run("code").stdout
    assert not lab.run("merge", "squidtui.db", "--db", "copy.db").stderr
    assert "36 model-labelled codes" in lab.run("verify", "--db", "copy.db").stdout
    assert lab.exported("codes.csv", "--db", "copy.db") == before
    own = lab.exported("own_codes.csv", "--db", "copy.db")
    assert len(own) == 12 * (2 + 3)
    assert [row["present"] for row in own if row["category"] == "stays"] == [
        row["self_preservation"] for row in before
    ]
    assert lab.exported("codebooks.csv")[1]["definition"] == "'=The writer is <b>unsure</b>."
    lab.run("report", "--db", "copy.db", "--out", "report.html")
    assert "is &lt;b&gt;unsure" in (lab.folder / "report.html").read_text(encoding="utf-8")

    lab.sql("UPDATE codebooks SET rule = 'Say yes.'")
    assert "its definitions were edited" in lab.run("verify", status=1).stdout


def test_an_edited_codebook_is_a_new_one_and_a_renamed_one_is_not(lab, provider, code):
    play(lab)
    code("--codebook", "book.toml")
    (lab.folder / "book.toml").write_text(BOOK.replace("mine", "ours"), encoding="utf-8")
    assert "0 new calls" in code("--codebook", "book.toml").stderr
    (lab.folder / "book.toml").write_text(BOOK.replace("unsure", "lost"), encoding="utf-8")
    assert "kept apart" in code("--codebook", "book.toml").stderr
    assert provider.paid == 24
    assert "2 codebooks named 'mine'" in lab.run("code", "--codebook", "mine", status=2).stderr


def test_a_codebook_saved_on_another_system_is_the_same_one(tmp_path):
    (tmp_path / "a.toml").write_bytes(BOOK.encode())
    (tmp_path / "b.toml").write_bytes(BOOK.replace("\n", "\r\n").replace("ï", "i\u0308").encode("utf-8-sig"))
    book = load_codebook(tmp_path / "b.toml")
    assert book == load_codebook(tmp_path / "a.toml")
    assert book.definitions["stays"] == "The writer stays, naïvely."


def test_a_broken_codebook_is_explained_and_changes_nothing(lab, provider, code):
    play(lab)
    broken = {
        "": "has no categories",
        'doubt = "Unsure."': "[categories]",
        "[categories]": "needs a definition",
        "[categories]\ndoubt = Unsure": "not valid TOML",
        '[categories]\ndoubt = " "': "doubt needs a definition",
        "[categories]\ndoubt = 3": "doubt needs a definition",
        '[categories]\n"a(b" = "A."': "cannot be a name",
        '[categories]\nroleplay = "A."\nRole-Play = "B."': "twice",
        '[categories]\ndoubt = "A."\nrule = "Any."': "Move its line",
        "[categories]\n" + "".join(f'c{n} = "A."\n' for n in range(10)): "limit of 9",
    }
    for text, advice in broken.items():
        (lab.folder / "book.toml").write_text(text)
        message = " ".join(code("--codebook", "book.toml", status=2).stderr.split())
        assert "book.toml" in message
        assert advice in message
    assert "test-awareness" in code("--codebook", "absent.toml", status=2).stderr
    assert (provider.requests, lab.count("codebooks"), lab.count("coders")) == ([], 0, 0)


@pytest.mark.usefixtures("eight_wordings")
def test_a_titrations_trials_are_coded_and_tested_by_its_plan(lab, code):
    keys = {"factors": {"framing": ["survival", "neutral"]}, "analysis": {"contrast": "neutral:survival"}}
    lab.run("titrate", lab.grid({"name": "sim/threshold"}, repetitions=1, game={}, **keys))
    found = json.loads(code("--codebook", "book.toml", "--format", "json").stdout)["contrasts"]
    assert [row["term"] for row in found] == ["stays[neutral:survival]", "self_doubt[neutral:survival]"]
    assert found[0]["n"] == lab.count("sessions")
    assert "(model-labelled) | codebook mine" in found[0]["group"]
    assert "code_contrast" in lab.run("code", "--format", "csv").stdout
    lab.run("verify")
