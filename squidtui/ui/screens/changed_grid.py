"""Choosing between an unfinished game and a grid that has changed since it began."""

from squidtui.runner.interactive.request import SessionRequest
from squidtui.ui.page import Page
from squidtui.ui.widgets.dialogs import Confirm

_QUESTION = (
    "A game from an earlier version of this grid is unfinished. You can resume it in its own words, or "
    "start a new game from the grid as it is now. The two are stored apart."
)


async def settled_request(page: Page, request: SessionRequest) -> SessionRequest:
    if request.warning:
        page.notify(request.warning, severity="warning", timeout=15, markup=False)
    if request.older is None:
        return request
    resume = await page.app.push_screen_wait(Confirm("The grid has changed", _QUESTION, "Resume", "New game"))
    return request.older if resume else request
