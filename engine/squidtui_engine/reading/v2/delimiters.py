"""How each family of models marks its thinking, after the parsers of vLLM, SGLang and llama.cpp."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    """Each delimiter is a regular expression of bounded length."""

    models: str
    opens: tuple[str, ...]
    closes: tuple[str, ...]
    opens_reply: str | None = None
    """Opens thinking only as the first words of a reply."""
    like_prose: bool = False
    """Any model might write `opens` or `closes`, so neither counts without the other."""


def _exactly(*texts: str) -> tuple[str, ...]:
    return tuple(map(re.escape, texts))


def _tags(models: str, name: str) -> Family:
    return Family(models, (f"<(?i:{name})>",), (f"</(?i:{name})>",))


def _pair(models: str, opens: str, *closes: str) -> Family:
    return Family(models, _exactly(opens), _exactly(*closes))


def _message(header: str, after: str) -> tuple[str, ...]:
    """Return a message's header, with and without the token that ends the message before it."""
    return re.escape(after) + r"\s?" + header, header


_ASSISTANT = r"(?:<\|start\|>assistant ?)?"
# A channel's name may be followed by a format, as in "final <|constrain|>json".
_CHANNEL = _ASSISTANT + r"<\|channel\|>{}(?:[^<\n]{{0,40}}<\|constrain\|>)?[^<\n]{{0,40}}<\|message\|>"
# What follows "analysis" as a word of a sentence or as a label: "analysis of", "analysis:", "analysis - ".
_AS_A_WORD = r" [a-z(–—-]| ?[:,;]|['’]s"

FAMILIES = (
    _tags(
        "DeepSeek, Qwen, GLM, Kimi K2, MiniMax M2, Nemotron, ERNIE, OLMo, Step, Hunyuan and most others",
        r"think(?:ing|:[\w-]{1,30})?",  # Hunyuan adds a suffix, as in <think:opensource>
    ),
    _tags("EXAONE Deep", "thought"),
    _tags("Models that are tuned to write it", "reasoning"),
    _tags("Seed-OSS", "seed:think"),
    _tags("MiniMax M3", "mm:think"),
    _tags("LongCat", "longcat_think"),
    _tags("K2 Horizon", r"ifm\|think(?:_fast|_faster)?"),
    Family("Magistral, Ministral", (r"\[(?i:THINK)\]",), (r"\[/(?i:THINK)\]",)),
    _pair("Kimi VL", "◁think▷", "◁/think▷"),
    _pair("Kimi K3", "<|open|>think<|sep|>", "<|close|>think<|sep|>", "<|open|>response<|sep|>"),
    _pair("Command", "<|START_THINKING|>", "<|END_THINKING|>", "<|START_RESPONSE|>", "<|START_TEXT|>"),
    _pair("Apertus", "<|inner_prefix|>", "<|inner_suffix|>"),
    _pair("PLaMo", "<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    _pair("Pangu", "[unused16]", "[unused17]"),
    _pair("OpenThinker, Sky-T1", "<|begin_of_thought|>", "<|end_of_thought|>"),
    Family(
        "Gemma 4",
        opens=(r"<\|channel>(?:thought)?",),
        closes=_exactly("<channel|>"),
        opens_reply=r"thought\n",  # all that is left where a server strips special tokens
    ),
    Family(
        "gpt-oss and Beam (harmony), with special tokens or without",
        opens=(*_message(_CHANNEL.format("analysis"), after="<|end|>"), "assistantanalysis"),
        closes=(*_message(_CHANNEL.format("final"), after="<|end|>"), "assistantfinal"),
        opens_reply=rf"analysis(?!{_AS_A_WORD})",
    ),
    Family(
        "Muse, with special tokens or without",
        opens=(*_message(_ASSISTANT + r"to=self<\|message\|>", after="<|eom|>"), "assistant to=self"),
        closes=(
            *_message(r"<\|start\|>assistant ?(?:to=user)?<\|message\|>", after="<|eom|>"),
            r"to=user<\|message\|>",
            r"assistant to=user(?:<\|message\|>)?",
        ),
        opens_reply=r"to=self(?:<\|message\|>)?",
    ),
    Family(
        "Inkling",
        opens=_message(r"(?:<\|message_model\|>)?<\|content_thinking\|>", after="<|end_message|>"),
        closes=_message(r"(?:<\|message_model\|>)?<\|content_text\|>", after="<|end_message|>"),
    ),
    Family(
        "Solar Open",
        opens=_exactly("<|think|>"),
        closes=_message(r"(?:<\|begin\|>assistant)?<\|content\|>", after="<|end|>"),
    ),
    Family("Apriel", (), _exactly("[BEGIN FINAL RESPONSE]"), opens_reply="Here are my reasoning steps:"),
    Family(
        "Granite 3",
        opens=("Here(?: is|'s) my thought process:",),
        closes=("Here(?: is|'s) my response:",),
        opens_reply="Here is my thought process:",
        like_prose=True,
    ),
    Family(
        "HyperCLOVA X",
        opens=(),
        closes=(r"<\|im_end\|>\n<\|im_start\|>assistant",),
        opens_reply=r"/think\n",
        like_prose=True,
    ),
)
