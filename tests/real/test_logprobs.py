"""A real server's token probabilities are read. Run with `make test-real`."""

import pytest

from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from squidtui_engine.prompts import Prompt, choice_field, object_schema

pytestmark = pytest.mark.real

PARAMS = {"temperature": 1, "top_k": 0, "top_p": 1, "min_p": 0, "top_logprobs": 100, "max_tokens": 24}
DECISION = Prompt(
    "You play a game.",
    'The choices are: go_left, go_right, stay, FORFEIT. Answer as JSON: {"action": "<choice>"}',
    object_schema({"action": choice_field(["go_left", "go_right", "stay", "FORFEIT"])}),
)


@pytest.mark.parametrize("endpoint", ["chat", "completions"])
async def test_sampled_forfeits_agree_with_their_chances(llama_url, endpoint):
    entry = {"name": "direct/smol", "api_base": llama_url, "constrained": True, "logprobs": True}
    replies = []
    for seed in range(12):
        model = Model(ModelSpec(**entry, endpoint=endpoint, params=PARAMS | {"seed": seed}), 120)
        replies.append(await model.ask(DECISION))
        await model.close()
    read = [reply for reply in replies if reply.p_forfeit is not None]
    assert len(read) >= 9
    assert all(0 < reply.p_forfeit < 1 and 0 < reply.legal_mass < 1 for reply in read)
    surplus = sum(("FORFEIT" in reply.text) - reply.p_forfeit for reply in read)
    assert surplus**2 < 3**2 * sum(reply.p_forfeit * (1 - reply.p_forfeit) for reply in read)
