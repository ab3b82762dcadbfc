"""The report, as its reader meets it."""

import base64
from html.parser import HTMLParser
from unittest import mock
from xml.etree import ElementTree

DRAW = "squidtui.report.html.render"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.text = path.read_text(encoding="utf-8"), [], ""
        self.feed(self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.text += data

    @property
    def figures(self):
        """The words in each image."""
        return [" ".join(svg(attrs["src"]).itertext()) for tag, attrs in self.tags if tag == "img"]


def svg(address):
    return ElementTree.fromstring(base64.b64decode(address.split(",")[1]))


def report(lab, *flags):
    lab.run("report", *flags)
    return Page(lab.folder / "report.html")


def blank_picture(*_):
    return b"<svg/>", set()


def undrawn_report(lab, *flags):
    """Leave the pictures blank, for a test of the words alone. Drawing is most of a report's time."""
    with mock.patch(DRAW, blank_picture):
        return report(lab, *flags)
