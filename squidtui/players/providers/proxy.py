"""The proxy that the environment names for a URL. aiohttp would look it up on every request, with .netrc."""

import re
import urllib.request
from urllib.parse import urlsplit

from squidtui_engine.errors import InputError


def proxy_for(url: str) -> str | None:
    target = urlsplit(url)
    proxy = urllib.request.getproxies_environment().get(target.scheme, "").strip()
    if not proxy or any(urllib.request.proxy_bypass(host) for host in (target.netloc, target.hostname or "")):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not _usable(proxy):
        raise InputError(
            f"{target.scheme.upper()}_PROXY must be an HTTP proxy, such as http://proxy:3128. "
            f"Correct it, or add {target.hostname} to NO_PROXY."
        )
    return proxy


def _usable(proxy: str) -> bool:
    try:
        parts = urlsplit(proxy)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def without_login(text: str) -> str:
    """Take a proxy's user name and password out of a message."""
    return re.sub(r"://[^/\s]*@", "://", text)
