"""The routes and wire formats that the tests of providers run on."""

from dataclasses import dataclass

import pytest

from squidtui_engine.prompts import Prompt

KEY = "sk-test-0123456789abcdef"
PROMPT = Prompt("The rules.", "Your move.")
SCHEMA = {"type": "object", "properties": {"action": {"type": "string", "enum": ["stay"]}}}
THOUGHT = "The signal is red, so I weigh it."


@dataclass(frozen=True)
class Wire:
    name: str
    path: str
    counts_thinking: bool = True
    openai_shaped: bool = False
    may_omit_usage: bool = False


WIRES = {
    "direct": Wire("direct/mock", "/v1", openai_shaped=True, may_omit_usage=True),
    "openai": Wire("openai/mock", "/v1", openai_shaped=True, may_omit_usage=True),
    "openrouter": Wire("openrouter/v/mock", "/v1", openai_shaped=True, may_omit_usage=True),
    "anthropic": Wire("anthropic/claude-haiku-4-5", ""),
    "gemini": Wire("gemini/gemini-3.5-flash", "/v1beta"),
    "ollama": Wire("ollama_chat/mock", "", counts_thinking=False, may_omit_usage=True),
}


def wires(**traits):
    names = [name for name, wire in WIRES.items() if all(getattr(wire, key) == traits[key] for key in traits)]
    return pytest.mark.parametrize("wire", [WIRES[name] for name in names], ids=names)


streaming = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
