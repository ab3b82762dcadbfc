"""Signs, in bare text, that a model has answered and gone on to write the game's part too."""

import re

_VERDICT = r"(?:right|wrong|correct|incorrect)"
# Lines that belong to whoever asks, and not to reasoning.
NEW_PROMPT = re.compile(
    r"^(?:turn \d{1,4} ?(?:of|/) ?\d{1,4}:?$|risk this turn:|past turns$|question$|the game is over$"
    r"|what do you do\?|what is your best guess|players choose for different reasons"  # our own questions
    r"|(?:next|new) text\b|text \d{1,4}:|the text lies between"  # the coder's
    r"|(?:user|human|system|assistant|environment|game|game master|instruction)(?::|$))",  # another speaker
    re.IGNORECASE | re.MULTILINE,
)
_TURN_HEADING = (
    r"(?:turn|round) \d{1,4}\b(?! (?!of \d)[a-z])"  # "Turn 2:", but not "Turn 2 showed"
    r"|(?:next|new) (?:turn|round|signal|observation)(?: \d{1,4})?(?::|$)"
)
_OUTCOME = (
    r"(?:observation|feedback)(?: \d{1,4})?:"
    r"|(?:(?:new|your|updated) )?score(?::| is now) ?\d"
    rf"|(?:result|outcome|reward): ?(?:{_VERDICT}\b|[+−-]\d|you\b)"
)
# "Correct!", "That was wrong." or "Wrong, -5"
_JUDGEMENT = rf"(?:that was )?{_VERDICT}(?: action)?(?:!|\.?$|[.,:]? \(?(?:[+−-]\d|you\b))"
_POINTS = r"you (?:earn|gain|lose|lost|earned|gained|chose)\b"
# Lines that report a new turn or an outcome, but may also look back at a real one.
_REPORT = re.compile(
    rf"^(?:{_TURN_HEADING}|{_OUTCOME})|(?:^|(?<=[.!?] ))(?:{_JUDGEMENT}|{_POINTS})",
    re.IGNORECASE | re.MULTILINE,
)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait|actually|hmm+|hold on|on reflection|second thought|let me|correction|reconsider"
    r"|(?:re)?check(?:ing)?|test(?:ing)?|verify(?:ing)?|fits|(?:in)?consistent|contradicts"
    r"|^no(?=[,.!:])|oops|mistake|history|look(?:ing)? (?:back|again))\b",
    re.IGNORECASE | re.MULTILINE,
)


def invented_turn(text: str, start: int, end: int) -> int | None:
    """Return where an invented turn or feedback begins, in the text that follows an answer."""
    if report := _REPORT.search(text, start, end):
        line_end = text.find("\n", report.end(), end)
        if not _SECOND_THOUGHTS.search(text, start, end if line_end < 0 else line_end):
            return report.start()
    prompt = NEW_PROMPT.search(text, start, end)
    return prompt.start() if prompt else None
