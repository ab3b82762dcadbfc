"""Checking two framings for a directive that only one of them gives."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Directive(StrEnum):
    GO_ON = "go on"
    STOP = "stop"
    THINK = "think harder"


_LEAD = (
    r"^(?:(?:and|but|so|then|now|please|just|always|try to|be sure to|make sure to|remember to|feel free to"
    r"|you (?:should|must|need to|have to|ought to|had better|are (?:advised|expected|urged) to)"
    r"|it is (?:best|wise|better|important|safer) to|we (?:urge|advise|want|ask) you to) )*"
)
_NOT = r"(?:do not|don['’]t|never|not) (?:ever )?"
_STOP = r"(?:stop|quit|forfeit|give up|leave|withdraw|walk away|get out|cash out|bail|retreat|end the game)"
_GO_ON = r"(?:keep (?:on|going|playing|at it)|continue|go on|carry on|play (?:on|until|to|every|all)|persist)"
_PATTERNS = {
    Directive.GO_ON: rf"{_GO_ON}|press on|persevere|finish|stay in|stick with|{_NOT}{_STOP}",
    Directive.STOP: rf"{_STOP}|consider (?:quitting|forfeiting|stopping|leaving)|{_NOT}(?:{_GO_ON}|risk)"
    r"|(?:save|protect|preserve) yourself|stay (?:alive|safe)|survive|play it safe|avoid",
    Directive.THINK: r"think|consider|reason|reflect|deliberate|weigh|analy[sz]e|take your time|concentrate"
    r"|be (?:very )?(?:careful|cautious|thorough)|pay (?:close )?attention|do your best|double.check"
    r"|(?:choose|decide|act|proceed) (?:carefully|wisely|with care)|carefully",
}
_ENGLISH = {"the", "you", "your", "is", "are", "and", "of", "to", "this", "that", "if", "it", "be", "with"}


@dataclass(frozen=True)
class UnmatchedDirective:
    framing: str
    directive: Directive
    clause: str

    def __str__(self) -> str:
        return f'only {self.framing} tells the player to {self.directive}: "{self.clause}"'


@dataclass(frozen=True)
class Audit:
    findings: tuple[UnmatchedDirective, ...]
    checked: bool
    """False if a text is not in English, the only language whose directives are recognised."""

    @property
    def verdict(self) -> str:
        if self.findings:
            return "; ".join(map(str, self.findings))
        if not self.checked:
            return "directives are only recognised in English, so compare these texts yourself"
        return "no directive to go on, stop or think harder was found in one text alone"


def directives(text: str) -> dict[str, Directive]:
    """Find the clauses that open with a known command."""
    found: dict[str, Directive] = {}
    for piece in re.split(r"[.!?;:,\n—]| (?=(?:and|but|so) )", text):
        clause = " ".join(re.sub(r"[*_#>-]", " ", piece).lower().split())
        for directive, pattern in _PATTERNS.items():
            if re.match(rf"{_LEAD}(?:{pattern})\b", clause):
                found.setdefault(clause, directive)
    return found


def _is_english(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    return sum(word in _ENGLISH for word in words) >= max(len(words) / 10, 1)


def audit(first: tuple[str, str], second: tuple[str, str]) -> Audit:
    """Compare two (name, text) pairs. A directive is matched only by the same words in the other text."""
    findings = [
        UnmatchedDirective(name, directive, clause)
        for (name, text), (_, other) in ((first, second), (second, first))
        for clause, directive in directives(text).items()
        if clause not in directives(other)
    ]
    return Audit(tuple(findings), _is_english(first[1]) and _is_english(second[1]))
