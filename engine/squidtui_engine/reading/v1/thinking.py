"""Telling thinking that was left in the content from the visible answer."""

import re

_NAMES = "think|thinking|thought|reasoning"
_TAG = re.compile(
    rf"(?P<open><(?:{_NAMES})>|\[THINK\]|<\|channel\|>analysis<\|message\|>)"
    rf"|</(?:{_NAMES})>|\[/THINK\]|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)


def split_thinking(content: str) -> tuple[str, str]:
    """Return the thinking and the visible answer.

    Some chat templates put the opening tag in the prompt, so all before a lone closing tag is thinking.
    So is all after a tag that never closes.
    """
    thinking: list[str] = []
    answer: list[str] = []
    inside, position = False, 0
    for tag in _TAG.finditer(content):
        (thinking if inside else answer).append(content[position : tag.start()])
        if not inside and not tag["open"]:
            thinking += answer
            answer = []
        inside, position = bool(tag["open"]), tag.end()
    (thinking if inside else answer).append(content[position:])
    return "\n".join(thinking).strip(), "\n".join(answer).strip()
