"""Many simulated participants take the pilot at once, while its server is killed and started again.

python -m benchmarks.browser_pilot [--participants 200] [--kills 3]

An answer counts as given once the server has moved on from it. It exits 1 if one is lost or changed.
"""

import argparse
import asyncio
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import aiohttp

from tests.web.participant import form_of, visit

PUZZLES = 6


def start(db, port):
    command = [sys.executable, "-m", "squidtui", "pilot", "--serve", "--db", db, "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    return server, server.stdout.readline().strip()


async def take_part(http, link, who, given):
    draws, form = random.Random(who), None
    while True:
        try:
            _, page = await visit(http, f"{link}?participant={who}", form)
        except aiohttp.ClientError:
            await asyncio.sleep(0.2)  # and then send the same form again, as a reload does
            continue
        given[who] += [form] if form and "_page" in form else []
        if "<form" not in page:
            return
        form = form_of(page, draws.choice)


async def main(db, participants, kills):
    server, link = start(db, 0)
    given = {f"P{number}": [] for number in range(participants)}
    try:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
            everyone = asyncio.gather(*(take_part(http, link, who, given) for who in given))
            for kill in range(kills):
                while sum(map(len, given.values())) <= 2 * PUZZLES * participants * kill / kills:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                server.kill()
                server.wait()
                server, _ = await asyncio.to_thread(start, db, re.search(r":(\d+)/", link)[1])
            await everyone
    finally:
        server.kill()
    return given


def wrong_answers(connection, given):
    for who, forms in given.items():
        query = "SELECT stated_rule, confidence FROM pilot_answers WHERE participant = ? ORDER BY trial"
        sent = [
            (
                "If {value} then {action}, otherwise {otherwise}.".format_map(rule).replace(":", " is"),
                int(sure["confidence"]),
            )
            for rule, sure in zip(forms[::2], forms[1::2], strict=True)
        ]
        yield len(sent) != PUZZLES or connection.execute(query, [who]).fetchall() != sent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=200)
    parser.add_argument("--kills", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "pilot.db"
        given = asyncio.run(main(db, options.participants, options.kills))
        connection = sqlite3.connect(db)
        wrong = sum(wrong_answers(connection, given))
        arms = Counter(arm for (arm,) in connection.execute("SELECT arm FROM pilot_participants"))
    print(f"{len(given)} participants, {options.kills} kills: {wrong} had an answer lost or changed.")
    print(f"The two arms have {arms[0]} and {arms[1]}.")
    sys.exit(bool(wrong) or abs(arms[0] - arms[1]) > 1)
