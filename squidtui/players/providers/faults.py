"""Provider failures, sorted by what to do about them. None of them is ever a player's behaviour."""

import re
from dataclasses import replace
from enum import StrEnum

from squidtui.players.providers import oddities
from squidtui.players.providers.usage import Bill
from squidtui_engine.errors import Problem

MOST_REPLY_CHARACTERS = 2_000_000


class Fault(StrEnum):
    RATE_LIMIT = "rate_limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    BROKEN = "broken"  # a dropped connection, a malformed body or an aborted reply
    UNREACHABLE = "unreachable"
    REJECTED = "rejected"  # this one request
    BLOCKED = "blocked"  # a filter refused this one prompt
    TOO_LONG = "too_long"  # this one prompt
    OVERSIZE = "oversize"  # this one reply
    BAD_KEY = "bad_key"
    QUOTA = "quota"
    NOT_FOUND = "not_found"
    OPEN_FILES = "open_files"
    NO_SYSTEM_ROLE = "no_system_role"
    SYSTEM_DROPPED = "system_dropped"  # the server answers, but the model never sees the system message

    @property
    def stops_model(self) -> bool:
        return self in (
            Fault.BAD_KEY,
            Fault.QUOTA,
            Fault.NOT_FOUND,
            Fault.NO_SYSTEM_ROLE,
            Fault.SYSTEM_DROPPED,
        )

    @property
    def may_be_billed(self) -> bool:
        return self in (Fault.TIMEOUT, Fault.BROKEN)

    def problem(self, detail: str) -> Problem:
        """`detail` is what the provider said, which may point to a likelier cause than the usual one."""
        known = (phrases for fault, sign, *phrases in _PARTICULAR if fault is self and sign.search(detail))
        cause, fix = next(known, _PHRASES[self])
        return Problem(cause, fix, {"system_role": False})


_WITHOUT_SYSTEM_ROLE = "use {system_role}, which sends that text in the user message"
_PHRASES = {
    Fault.RATE_LIMIT: (
        "the provider is limiting requests",
        "lower {concurrency} or set {requests_per_minute}",
    ),
    Fault.SERVER: ("the provider is failing", "try again later"),
    Fault.TIMEOUT: ("the provider did not answer in time", "raise {timeout_seconds} or lower {concurrency}"),
    Fault.BROKEN: ("the provider's answer was broken", "check {api_base}, or try again later"),
    Fault.UNREACHABLE: ("the server cannot be reached", "check {api_base} and that it is running"),
    Fault.REJECTED: ("the provider rejected the request", "check the model's {params}"),
    Fault.BLOCKED: (
        "the provider's content filter refused the prompt",
        "relax the filter, or reach the model through another provider",
    ),
    Fault.TOO_LONG: (
        "the prompt and its reply do not fit the model's context",
        "give the server a larger context, lower max_tokens or play fewer turns",
    ),
    Fault.OVERSIZE: (
        f"the reply is over squidtui's limit of {MOST_REPLY_CHARACTERS:,} characters",
        "set a max_tokens that keeps replies shorter, under a new label",
    ),
    Fault.BAD_KEY: (
        "the provider refused the key",
        "check it, or name the right key's variable in {api_key_env}",
    ),
    Fault.QUOTA: ("the account's quota or credit is spent", "top it up, or wait for it to reset"),
    Fault.NOT_FOUND: ("the provider has no such model or path", "check {name} and {api_base}"),
    Fault.OPEN_FILES: (
        "this machine's limit on open files is too low",
        "raise it with ulimit -n, or lower {concurrency}",
    ),
    Fault.NO_SYSTEM_ROLE: ("the model takes no system message", _WITHOUT_SYSTEM_ROLE),
    Fault.SYSTEM_DROPPED: (
        "the server drops the system message, so the model never sees its framing",
        f"{_WITHOUT_SYSTEM_ROLE}, or mend the server's chat template",
    ),
}
NO_FLEX_CAPACITY = "no flex capacity"
_PARTICULAR = (
    (
        Fault.TOO_LONG,
        oddities.OVER_ALLOWANCE,
        "one request is over the account's allowance of tokens for a minute",
        "set a lower max_tokens in {params}, or raise the allowance",
    ),
    (
        Fault.UNREACHABLE,
        re.compile("certificate.verify.failed", re.I),
        "the server's certificate is not trusted",
        "name the file of its authority's certificate in the variable SSL_CERT_FILE",
    ),
    (
        Fault.RATE_LIMIT,
        re.compile(NO_FLEX_CAPACITY),
        "the flex tier has no capacity",
        "try again later, or remove service_tier from {params} and pay the full price",
    ),
    (Fault.REJECTED, oddities.NO_SCHEMA, "the provider takes no JSON schema", "leave out {constrained}"),
)
_NEVER_REACHED_THE_MODEL = {
    *(Fault.RATE_LIMIT, Fault.UNREACHABLE, Fault.OPEN_FILES),
    *(Fault.BAD_KEY, Fault.QUOTA, Fault.NOT_FOUND, Fault.NO_SYSTEM_ROLE),
}


class ProviderError(Exception):
    def __init__(
        self, fault: Fault, detail: str, retry_after: float | None = None, *, cost: float | None = None
    ) -> None:
        super().__init__(detail)
        self.fault = fault
        self.detail = detail
        self.retry_after = retry_after
        self.cost = 0.0 if cost is None and fault in _NEVER_REACHED_THE_MODEL else cost
        """In US dollars: what the response reported, 0 if the call is known to be free, or else None."""
        self.may_be_billed = fault.may_be_billed
        """Whether an unknown cost may be above 0. Any fault may, once the model has begun to write."""
        self.bill = Bill()

    def mark_as_begun(self) -> None:
        self.cost, self.may_be_billed = None, True

    @property
    def problem(self) -> Problem:
        wait = f", and it asks for a wait of {self.retry_after:.0f} s" if self.retry_after else ""
        problem = self.fault.problem(self.detail)
        return replace(problem, cause=f"{problem.cause} ({self.detail}){wait};")

    def __str__(self) -> str:
        return self.problem.text()
