"""Telling which fault an HTTP status, an error in a body or an exception is."""

import errno
import json
import re
import time
from email.utils import parsedate_to_datetime
from typing import Any

from squidtui.players.providers import oddities
from squidtui.players.providers.faults import Fault, ProviderError

_RETRY_IN = re.compile(r"retry in (\d+(?:\.\d+)?)s\b|retryDelay\W+(\d+(?:\.\d+)?)s\b")
_BY_STATUS = {
    401: Fault.BAD_KEY,
    402: Fault.QUOTA,
    403: Fault.BAD_KEY,
    404: Fault.NOT_FOUND,
    405: Fault.NOT_FOUND,
    407: Fault.UNREACHABLE,  # a proxy wants a login
    408: Fault.TIMEOUT,
    409: Fault.SERVER,
    429: Fault.RATE_LIMIT,
    504: Fault.TIMEOUT,
}


def from_status(status: int, body: str, retry_after: str | None) -> ProviderError:
    return _error(oddities.STATUSES.get(str(status), status), f"HTTP {status}: {body}", retry_after)


def from_body(error: Any, retry_after: str | None) -> ProviderError:
    """Read an error that came under HTTP 200, whose own code says what the status would have been."""
    status = 200
    names = ("code", "status", "status_code", "type") if isinstance(error, dict) else ()
    for code in (str(error.get(name)) for name in names):
        if code in oddities.STATUSES or re.fullmatch(r"[45]\d\d", code):
            status = oddities.STATUSES.get(code) or int(code)
            break
    return _error(
        status, f"an error in place of a reply: {json.dumps(error, ensure_ascii=False)}", retry_after
    )


def causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    return chain


def out_of_files(error: BaseException) -> ProviderError | None:
    for cause in causes(error):
        if isinstance(cause, OSError) and cause.errno in (errno.EMFILE, errno.ENFILE):
            return ProviderError(Fault.OPEN_FILES, str(cause))
    return None


def _error(status: int, text: str, retry_after: str | None) -> ProviderError:
    if oddities.REPLY_WITHHELD.search(text):
        error = ProviderError(Fault.REJECTED, text)
        error.mark_as_begun()
        return error
    if oddities.OVER_ALLOWANCE.search(text):
        return ProviderError(Fault.TOO_LONG, text, cost=0.0)  # no wait would mend it
    wait = _seconds(retry_after, text)
    return ProviderError(_fault(status, text, wait), text, wait)


def _fault(status: int, text: str, wait: float | None) -> Fault:
    # Gateways wrap these in statuses of their own, 500 included.
    if status not in (401, 402, 429):
        if oddities.PROMPT_BLOCKED.search(text):
            return Fault.BLOCKED
        if oddities.TOO_LONG.search(text):
            return Fault.TOO_LONG
        if oddities.NO_SYSTEM_ROLE.search(text):
            return Fault.NO_SYSTEM_ROLE
    if (status == 402 and wait is not None) or (status in (402, 429) and oddities.BUSY.search(text)):
        return Fault.RATE_LIMIT
    if status in (200, 400, 403, 429) and oddities.SPENT.search(text):
        return Fault.QUOTA
    if status in (200, 400) and oddities.BAD_KEY.search(text):
        return Fault.BAD_KEY
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    if status >= 400:
        return Fault.SERVER if status >= 500 else Fault.REJECTED
    return Fault.NOT_FOUND if status >= 300 else Fault.BROKEN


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
