import pytest

from squidtui.players.providers.model import Model
from squidtui.players.spec import ModelSpec
from tests.players.providers.routes import KEY, PROMPT
from tests.players.providers.server import Server


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def ask(provider, wire, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", f"{KEY}\n")
    monkeypatch.setenv("OLLAMA_API_BASE", provider.origin)

    async def ask(outcome, stream=False, prompt=PROMPT, seconds=30, origin=None, **entry):
        provider.behave = lambda _: outcome
        base = (origin or provider.origin) + wire.path
        model = Model(ModelSpec(name=wire.name, api_base=base, api_key_env="MOCK_KEY", **entry), seconds)
        ask.deltas = []
        try:
            return await model.ask(prompt, on_delta=ask.deltas.append if stream else None)
        finally:
            await model.close()

    return ask
