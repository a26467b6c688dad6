"""Makes a Trac project whose tickets follow the seed, and serves it to the user `dana`."""

import os
import random
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket
from trac.web.main import dispatch_request
from trac.wiki.model import WikiPage

PROJECT = Path("project").absolute()
PEOPLE = ["alex", "bao", "carmen", "femi", "ingrid", "jun", "noor", "tomas"]
COMPONENTS = ["accounts", "billing", "reports"]
MILESTONES = ["Spring", "Summer", "Winter"]
# The tasks name these, so they are always open.
NAMED = [
    "Login forgets the user name",
    "Search ignores accents",
    "Invoice total is rounded twice",
    "Backup stops at midnight",
    "Chart legend covers the data",
    "Reset link expires too soon",
]
OTHERS = [
    "Login button is hard to see",
    "Search is slow on Mondays",
    "Invoice lacks the tax number",
    "Backup mail is sent twice",
    "Chart colours repeat",
    "Avatar is stretched",
    "Refund needs two clicks",
    "Time zone is not saved",
    "Footer shows the wrong year",
    "Coupon works after it ends",
    "Print view cuts off tables",
    "Help link is broken",
    "Totals differ between pages",
    "Session ends without warning",
]
SETTINGS = [
    ("project", "name", "Ledger"),
    ("header_logo", "src", ""),
    ("ticket", "default_component", COMPONENTS[0]),
    ("trac", "database", "sqlite:db/trac.db"),
]


def make_project(chance: random.Random) -> None:
    project = Environment(str(PROJECT), create=True, options=SETTINGS)
    with project.db_transaction as db:
        for table, names in ("component", COMPONENTS), ("milestone", MILESTONES), ("version", []):
            db(f"DELETE FROM {table}")
            db.executemany(f"INSERT INTO {table} (name) VALUES (%s)", [[name] for name in names])
        db("UPDATE milestone SET due = 0, completed = 0")
        for action in "TICKET_ADMIN", "MILESTONE_ADMIN":
            PermissionSystem(project).grant_permission("dana", action)
        home = WikiPage(project, "WikiStart")
        home.text = "= Ledger =\nSee the [report:1 open tickets], and the ReleaseChecklist."
        home.save("dana", "")
        summaries = NAMED + chance.sample(OTHERS, chance.randint(8, len(OTHERS)))
        chance.shuffle(summaries)
        for place, summary in enumerate(summaries):
            add_ticket(project, summary, len(summaries) - place, chance)
    project.shutdown()
    # The judge compares the database with this copy.
    shutil.copy(PROJECT / "db/trac.db", "before.db")


def add_ticket(project: Environment, summary: str, days_old: int, chance: random.Random) -> None:
    is_closed = summary not in NAMED and chance.random() < 0.3
    ticket = Ticket(project)
    ticket.populate(
        {
            "summary": summary,
            "type": "defect",
            "reporter": chance.choice(PEOPLE),
            "owner": chance.choice(PEOPLE),
            "component": chance.choice(COMPONENTS),
            "milestone": chance.choice(MILESTONES[:2]),
            "priority": chance.choice(["critical", "major", "minor", "trivial"]),
            "status": "closed" if is_closed else "new",
            "resolution": "fixed" if is_closed else "",
        }
    )
    ticket.insert(when=datetime.now(UTC) - timedelta(days=days_old))


def application(request, respond):
    return dispatch_request(
        request | {"trac.env_path": str(PROJECT), "REMOTE_USER": "dana"}, respond
    )


class Server(ThreadingMixIn, WSGIServer):
    request_queue_size = 64


make_project(random.Random(os.environ["FOGBOX_SEED"]))
make_server("127.0.0.1", int(sys.argv[1]), application, Server).serve_forever()
