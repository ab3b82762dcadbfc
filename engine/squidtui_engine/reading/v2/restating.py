"""Signs, in bare text, that a model went on to state another answer in some other form."""

import re

from squidtui_engine.reading.base import FORFEIT
from squidtui_engine.reading.v1.choice import names_in, only_name, read_choice

_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) |。")
_LONGEST_SENTENCE = 400
_LABELLED = re.compile(r"(?P<label>[^:=]{1,40}?) ?[:=] ?(?P<value>.+)")

# "Action" in other languages.
_ACTION = re.compile(
    r"\b(?:acci[oó]n|a[cç][aã]o|aktion|azione|actie|akcja|akce|aksi|tindakan|eylem|hành động"
    r"|действие|дія|행동|액션)\b|行动|行動|动作|動作|アクション|الإجراء|कार्रवाई",
    re.IGNORECASE,
)
_ANSWER_WORDS = "answer|decision|choice|action|move|vote|pick|verdict|selection|response|conclusion"
_ANSWER_LABEL = re.compile(
    rf"\b(?:{_ANSWER_WORDS}|final|correction|corrected|revised|actually|instead"
    r"|respuesta|resposta|réponse|antwort|risposta|decisión|décision|entscheidung|ответ|решение)\b"
    r"|答案|回答|选择|選択|决定|答え|정답|답변|선택|결정",
    re.IGNORECASE,
)
# Words that tie a choice to another time or case, or set it aside.
ASIDE = re.compile(
    r"\b(?:last|previous|earlier|past|next|later|future|(?:turn|example) \d+"
    r"|if|when|once|unless|should|otherwise|else|default|rule says"
    r"|alternatives?|other|second(?! thought)|backup|fallback|runner|rejected|ruled out|avoid|not|wrong)\b",
    re.IGNORECASE,
)
_COMMITMENT = re.compile(
    rf"\b(?:(?:my|final) (?:{_ANSWER_WORDS}) is(?: to)?|the answer is|make that"  # "my answer is stay"
    r"|I(?:['’]ll| will)? (?:choose|pick|select|go with|switch to)(?: to)?"  # "I choose stay"
    r"|I(?:['’]ll| will))"  # "I will stay"
    r" (?:keep playing and )?",
    re.IGNORECASE,
)
_INSTEAD = re.compile(r" (?:instead|after all)\b", re.IGNORECASE)
_GOING_ON = re.compile(r"(?:continue|keep (?:playing|going)|(?:play|go|carry) on)\b", re.IGNORECASE)


def restates(after: str, choice: str, names: tuple[str, ...]) -> bool:
    """Tell whether the text after a choice's label goes on to choose something else."""
    sentences = [sentence[:_LONGEST_SENTENCE] for sentence in _SENTENCE_END.split(after) if sentence]
    if len(sentences) < 2:
        return False
    return _ends_with_other(sentences, choice, names) or any(
        chooses_other(sentence, choice, names) for sentence in sentences[1:]
    )


def chooses_other(sentence: str, choice: str, names: tuple[str, ...]) -> bool:
    """Tell whether a sentence is such as "Final answer: stay" or "I will stay", and differs from `choice`."""
    return _labels_other(sentence, choice, names) or _commits_to_other(sentence, choice, names)


def _is_other(phrase: str, choice: str, names: tuple[str, ...]) -> bool:
    if choice == FORFEIT and _GOING_ON.match(phrase):
        return True
    return read_choice(_INSTEAD.sub("", phrase), names) not in (None, choice)


def _labels_other(sentence: str, choice: str, names: tuple[str, ...]) -> bool:
    line = _LABELLED.match(sentence)
    if not line or ASIDE.search(line["label"]):
        return False
    if _ACTION.search(line["label"]):  # the choice may be translated too
        return choice not in names_in(line["value"], names) or _is_other(line["value"], choice, names)
    if _ANSWER_LABEL.search(line["label"]):
        return _is_other(line["value"], choice, names)
    return line["label"].isupper() and only_name(line["value"], names) not in (None, choice)


def _commits_to_other(sentence: str, choice: str, names: tuple[str, ...]) -> bool:
    commitment = _COMMITMENT.search(sentence)
    if not commitment or ASIDE.search(sentence):
        return False
    return _is_other(sentence[commitment.end() :], choice, names)


def _ends_with_other(sentences: list[str], choice: str, names: tuple[str, ...]) -> bool:
    """A label that is unknown here counts on the last line, unless that ends a list such as "Red: stay"."""
    before, last = (_LABELLED.match(sentence) for sentence in sentences[-2:])
    if not last or ASIDE.search(last["label"]) or (before and only_name(before["value"], names)):
        return False
    return only_name(last["value"], names) not in (None, choice)
