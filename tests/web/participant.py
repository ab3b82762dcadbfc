"""A participant whose browser has no script: it reads a page's form, and sends it."""

import re
from html import unescape


def form_of(page, choose=lambda options: options[0]):
    """Fill in the form as a person would, and press its first button."""
    form = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page))
    for name, options in re.findall(r'<select [^>]*name="(\w+)"(.*?)</select>', page, re.S):
        form[name] = unescape(choose(re.findall(r'<option value="([^"]+)"', options)))
    if ratings := re.findall(r'name="confidence" value="(\d)"', page):
        form["confidence"] = choose(ratings)
    return form | dict(re.findall(r'<button type="submit" name="(\w+)" value="(\w+)"', page)[:1])


async def visit(http, link, form=None):
    async with http.get(link) if form is None else http.post(link, data=form) as response:
        return response.status, await response.text()


async def take_part(http, link, choose=lambda options: options[0]):
    """Return every page, up to the first that has no form."""
    pages = [(await visit(http, link))[1]]
    while "<form" in pages[-1]:
        assert len(pages) < 50 and "Not sent yet" not in pages[-1]
        pages.append((await visit(http, link, form_of(pages[-1], choose)))[1])
    return pages
