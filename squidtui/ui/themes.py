"""The app's two themes, and the inks that tasks draw with."""

from textual.theme import Theme

from squidtui.ui.words import MUTED
from squidtui_engine.task import Ink

DARK = Theme(
    name="squid-dark",
    primary="#3fc1b0",
    secondary="#7aa2f7",
    accent="#ff5c93",
    warning="#f2b84b",
    error="#ff6b6b",
    success="#6fd08c",
    foreground="#dde3ea",
    background="#11161d",
    surface="#19212b",
    panel="#232e3b",
    variables={"footer-key-foreground": "#ff8fb4", "block-cursor-foreground": "#11161d"},
)
LIGHT = Theme(
    name="squid-light",
    primary="#0b7a6e",
    secondary="#2f5fc4",
    accent="#c81e62",
    warning="#a86400",
    error="#c62828",
    success="#1d7a3b",
    foreground="#1d2630",
    background="#fbfaf7",
    surface="#f0eee8",
    panel="#e1dfd8",
    dark=False,
    variables={"footer-key-foreground": "#b01655", "block-cursor-foreground": "#ffffff"},
)

# A red signal must look red in every theme, so these follow only the darkness of the background.
_ON_DARK = {Ink.RED: "#ff5f5f", Ink.BLUE: "#5c9dff", Ink.GREEN: "#4fd675", Ink.YELLOW: "#ffd93d"}
_ON_LIGHT = {Ink.RED: "#d21f1f", Ink.BLUE: "#1c5fd6", Ink.GREEN: "#14873a", Ink.YELLOW: "#bf9600"}
_UNCOLOURED = {Ink.PLAIN: "", Ink.FAINT: MUTED, Ink.BOLD: "bold"}


def inks(theme: Theme) -> dict[Ink, str]:
    return _UNCOLOURED | (_ON_DARK if theme.dark else _ON_LIGHT)
