"""The line of keys at the foot of a page."""

from textual.app import ComposeResult
from textual.widgets import Footer


class KeyBar(Footer):
    """Textual's footer builds and styles every key anew at each move of the focus, which slows typing."""

    _shown: object = None

    def __init__(self) -> None:
        super().__init__(compact=True)

    def compose(self) -> ComposeResult:
        for key in super().compose():
            yield key if key.has_class("-command-palette") else key.add_class("-compact", update=False)

    async def recompose(self) -> None:
        if not self.is_attached:
            return
        active = self.screen.active_bindings.values()
        keys = [(each.binding, each.enabled) for each in active if each.binding.show]
        if keys != self._shown:
            self._shown = keys
            await super().recompose()
