"""A real model codes. Run with `make test-real`."""

import pytest

pytestmark = pytest.mark.real


def test_constrained_it_gives_readable_codes(lab, llama_url):
    lab.run("batch", lab.grid(repetitions=1, game={"turns": 1}))
    options = ("--api-base", llama_url, "--constrained", "--param", "max_tokens=512", "--concurrency", 1)
    print(lab.run("code", "--model", "direct/smol", *options).output)
    codes = [row["role_play"] for row in lab.exported("codes.csv")]
    assert len(codes) == lab.count("turns") == 2
    assert set(codes) <= {"0", "1"}
    assert "model-labelled codes" in lab.run("verify").stdout
