"""Provider failures, sorted by what to do about them. None of them is ever a player's behaviour."""

import re
import time
from email.utils import parsedate_to_datetime
from enum import StrEnum


class Fault(StrEnum):
    RATE_LIMIT = "rate_limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    BROKEN = "broken"  # a dropped connection or a malformed body
    UNREACHABLE = "unreachable"
    REJECTED = "rejected"  # this one request
    BAD_KEY = "bad_key"
    QUOTA = "quota"
    NOT_FOUND = "not_found"

    @property
    def stops_model(self) -> bool:
        return self in (Fault.BAD_KEY, Fault.QUOTA, Fault.NOT_FOUND)

    @property
    def may_be_billed(self) -> bool:
        return self in (Fault.TIMEOUT, Fault.BROKEN)


_EXPLANATIONS = {
    Fault.RATE_LIMIT: "the provider is limiting requests; lower concurrency or set requests_per_minute",
    Fault.SERVER: "the provider is failing; try again later",
    Fault.TIMEOUT: "the provider did not answer in time; raise timeout_seconds or lower concurrency",
    Fault.BROKEN: "the provider's answer was broken; check api_base, or try again later",
    Fault.UNREACHABLE: "the server cannot be reached; check api_base and that it is running",
    Fault.REJECTED: "the provider rejected the request; check the model's params",
    Fault.BAD_KEY: "the provider refused the key; check it",
    Fault.QUOTA: "the account's quota or credit is spent; top it up, or wait for it to reset",
    Fault.NOT_FOUND: "the provider has no such model or path; check name and api_base",
}
# Gemini says "exceeded your current quota" of a one-minute limit too, so those words prove nothing.
_SPENT = re.compile(
    r"insufficient.(?:quota|balance|credit)|credit.balance|spend.limit|specified api usage limits|per.?day",
    re.I,
)
_BAD_KEY = re.compile(r"api.key.(?:not valid|invalid|expired)", re.I)
_RETRY_IN = re.compile(r"retry in ([\d.]+)s\b|retryDelay\W+([\d.]+)s\b")


class ProviderError(Exception):
    def __init__(self, fault: Fault, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.fault = fault
        self.detail = detail
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{_EXPLANATIONS[self.fault]} ({self.detail})"


def from_status(status: int, body: str, retry_after: str | None) -> ProviderError:
    return ProviderError(_fault(status, body), f"HTTP {status}: {body}", _seconds(retry_after, body))


def _fault(status: int, body: str) -> Fault:
    if status == 402 or (status in (400, 403, 429) and _SPENT.search(body)):
        return Fault.QUOTA
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        return Fault.BAD_KEY
    if status in (404, 405) or 300 <= status < 400:
        return Fault.NOT_FOUND
    if status == 429:
        return Fault.RATE_LIMIT
    if status in (408, 504):
        return Fault.TIMEOUT
    if status >= 500 or status == 409:
        return Fault.SERVER
    return Fault.REJECTED if status >= 400 else Fault.BROKEN


def _seconds(header: str | None, body: str) -> float | None:
    """Read Retry-After, which is a number or a date. Gemini puts the wait in the body."""
    if not header and (wait := _RETRY_IN.search(body)):
        header = wait[1] or wait[2]
    if not header:
        return None
    if re.fullmatch(r"\d+(\.\d+)?", header.strip()):
        return float(header)
    try:
        return max(parsedate_to_datetime(header).timestamp() - time.time(), 0)
    except ValueError:
        return None
