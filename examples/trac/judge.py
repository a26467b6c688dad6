"""Judges a task by Trac's database: the change that was asked for was made, and no other."""

import sqlite3
from contextlib import closing

FIELDS = "summary type component priority milestone owner reporter status resolution".split()  # noqa: SIM905


def read(path):
    """All that the tasks can change, as facts such as {("ticket 3", "owner"): "bao"}."""
    facts = {}
    with closing(sqlite3.connect(path)) as db:
        for number, *values in db.execute(f"SELECT id, {', '.join(FIELDS)} FROM ticket"):
            for field, value in zip(FIELDS, values, strict=True):
                facts[f"ticket {number}", field] = value or ""
        comments = "SELECT ticket, newvalue FROM ticket_change WHERE field = 'comment'"
        for number, text in db.execute(f"{comments} AND newvalue != '' ORDER BY time"):
            facts[f"ticket {number}", "comment"] = text.strip()
        for name, text in db.execute("SELECT name, text FROM wiki ORDER BY version"):
            facts["wiki", name] = text.strip()
        for (name,) in db.execute("SELECT name FROM milestone"):
            facts["milestone", name] = "exists"
    return facts


def expectation(task, before):
    """The thing that the task is about, what must change in it, and the right answer."""
    ticket = {summary: name for (name, field), summary in before.items() if field == "summary"}
    match task:
        case "file-ticket":
            wanted = {"type": "defect", "priority": "critical", "component": "reports"}
            summary = {"summary": "Export drops the last row"}
            return f"ticket {len(ticket) + 1}", wanted | summary, None
        case "close-ticket":
            wanted = {"status": "closed", "resolution": "duplicate"}
            return ticket["Login forgets the user name"], wanted, None
        case "comment":
            return ticket["Search ignores accents"], {"comment": "Seen again on staging."}, None
        case "reassign":
            wanted = {"owner": "robin", "status": "assigned"}
            return ticket["Invoice total is rounded twice"], wanted, None
        case "raise-priority":
            return ticket["Backup stops at midnight"], {"priority": "blocker"}, None
        case "postpone":
            return ticket["Chart legend covers the data"], {"milestone": "Winter"}, None
        case "write-wiki":
            return "wiki", {"ReleaseChecklist": "Tag, build, announce."}, None
        case "add-milestone":
            return "milestone", {"Harvest": "exists"}, None
        case "count-open":
            billing = [name for name in ticket.values() if before[name, "component"] == "billing"]
            return None, {}, str(sum(before[name, "status"] != "closed" for name in billing))
        case "find-reporter":
            return None, {}, before[ticket["Reset link expires too soon"], "reporter"]
    raise ValueError(f"no such task: {task}")


def judge(ending):
    before, after = read("before.db"), read("project/db/trac.db")
    thing, fields, answer = expectation(ending["task"], before)
    wanted = {(thing, field): value for field, value in fields.items()}
    changed = {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}
    if ending["task"] == "file-ticket":
        # A new ticket's other fields are the agent's to choose.
        changed = {key: value for key, value in changed.items() if key in wanted or key[0] != thing}
    given = (ending["answer"] or "").strip(" .\n").lower()
    success = changed == wanted and answer in (None, given)
    truth = {"changed": {" ".join(key): value for key, value in changed.items()}, "answer": answer}
    return {"success": success, "score": int(success), "truth": truth}
