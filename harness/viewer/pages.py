"""The viewer's pages. Each reads files, and so runs in a thread."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.typedefs import Handler

from harness.base.errors import InputError
from harness.recording.rules import MAX_FILE_BYTES
from harness.suite.folder import AUDIT_FILE
from harness.viewer import recordings
from harness.viewer.cached_read import CachedRead, read_audit
from harness.viewer.folder import Folder
from harness.viewer.guard import POLICY
from harness.viewer.render import page
from harness.viewer.runlist import list_runs
from harness.viewer.side_by_side import PAGE_MOVES, line_up, same_deal
from harness.viewer.step import raw_lines, read_frame, read_step
from harness.viewer.timeline import Timeline, read_timeline

LOG_BYTES = 64 * 1024
_MAX_LOOSE = 200


class Pages:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._cached: CachedRead | None = None
        self._lock = threading.Lock()
        self._indexed = lru_cache(8)(lambda at, _state: read_timeline(folder, at))

    def routes(self) -> list[web.RouteDef]:
        pages = {
            "/": self._first,
            "/runs": self._runs,
            "/boards": self._boards,
            "/board.css": self._board_style,
            "/run": self._run,
            "/compare": self._compare,
            "/step": self._step,
            "/raw": self._raw,
            "/log": self._log,
            "/frame": self._frame,
            "/audits": self._audits,
            "/audit": self._audit,
            "/evidence": self._evidence,
            "/tracks": self._tracks,
            "/check": lambda _: self._page("check", most=MAX_FILE_BYTES),
        }
        return [
            *(web.get(path, self._threaded(answer)) for path, answer in pages.items()),
            web.post("/check", recordings.check_upload),
            web.get("/example", recordings.check_built_in),
        ]

    def _threaded(self, answer: Callable[[web.Request], web.Response]) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            try:
                return await asyncio.to_thread(answer, request)
            except (InputError, OSError) as error:
                return self._page("problem", 404, cause=str(error))

        return handle

    def _page(self, name: str, status: int = 200, /, **values: Any) -> web.Response:
        return page(f"{name}.html", status, folder=self._folder.root, **values)

    def _read(self, request: web.Request) -> CachedRead:
        # A browser says this when its user reloads the page.
        is_reload = request.headers.get("Cache-Control") in ("max-age=0", "no-cache")
        with self._lock:
            if is_reload or not self._cached or time.monotonic() > self._cached.good_until:
                self._cached = CachedRead(self._folder)
            return self._cached

    def _first(self, request: web.Request) -> web.Response:
        if (self._folder.root / "run.json").exists():
            return self._run(request)
        if (self._folder.root / AUDIT_FILE).exists():
            return self._audit(request)
        cached = self._read(request)
        has_only_audits = not cached.results.cells and cached.audits.reports
        return self._audits(request, cached) if has_only_audits else self._runs(request, cached)

    def _runs(self, request: web.Request, cached: CachedRead | None = None) -> web.Response:
        results = (cached or self._read(request)).results
        return self._page("runs", runs=list_runs(results, request.query), results=results)

    def _boards(self, request: web.Request) -> web.Response:
        cached, by = self._read(request), request.query.get("by")
        by = "score" if by == "score" else "success"
        boards = cached.boards(by) if cached.results.cells else None
        response = self._page("boards", boards=boards, by=by, results=cached.results)
        # A board places the marks of its plots with style attributes.
        response.headers["Content-Security-Policy"] = f"{POLICY}; style-src-attr 'unsafe-inline'"
        return response

    def _board_style(self, _: web.Request) -> web.Response:
        from harness.board.html import STYLE

        return web.Response(text=STYLE, content_type="text/css")

    def _timeline(self, request: web.Request, name: str = "at") -> Timeline:
        at = _at(request, name)
        with os.scandir(self._folder.inside(at)) as files:
            stats = [each.stat(follow_symlinks=False) for each in files]
        return self._indexed(at, frozenset((each.st_size, each.st_mtime_ns) for each in stats))

    def _run(self, request: web.Request) -> web.Response:
        at, timeline = _at(request), self._timeline(request)
        run, damage, logs = timeline.run, list(timeline.damage), {}
        for path in sorted(run.folder.glob("*.log")):
            try:
                self._folder.file(path)
                with path.open("rb") as file:
                    skipped = file.seek(max(0, path.stat().st_size - LOG_BYTES))
                    logs[path.name] = file.read(LOG_BYTES).decode(errors="replace"), skipped
            except (InputError, OSError) as error:
                damage.append(str(error).removeprefix(f"{run.folder}/"))
        loose = [(log, timeline.logged(place)) for log, place in timeline.loose[:_MAX_LOOSE]]
        return self._page(
            "run",
            at=at,
            run=run,
            outline=timeline.outline(),
            damage=damage,
            logs=logs,
            loose=loose,
        )

    def _compare(self, request: web.Request) -> web.Response:
        one, paths = self._timeline(request), (_at(request), _at(request, "other"))
        if "other" not in request.query:
            others = same_deal(self._read(request).results, one.run.header)
            return self._page("compare", runs=[one.run], paths=paths, others=others)
        other = self._timeline(request, "other")
        longest = max(len(one.steps), len(other.steps))
        first = _number(request, longest) if "n" in request.query else None
        lined, runs = line_up(self._folder, one, other, first), [one.run, other.run]
        return self._page("compare", runs=runs, paths=paths, lined=lined, page=PAGE_MOVES)

    def _step(self, request: web.Request) -> web.Response:
        timeline = self._timeline(request)
        number = _number(request, len(timeline.steps))
        try:
            detail = vars(read_step(self._folder, timeline, number))
            return self._page("step", at=_at(request), number=number, run=timeline.run, **detail)
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            raise InputError(f"Step {number} is damaged ({error})") from None

    def _raw(self, request: web.Request) -> web.Response:
        timeline = self._timeline(request)
        return _text(raw_lines(timeline, _number(request, len(timeline.steps))))

    def _log(self, request: web.Request) -> web.Response:
        run = self._folder.file(_at(request), "run.json").parent
        name = request.query.get("name", "")
        if name not in (path.name for path in run.glob("*.log")):
            raise InputError(f"The run has no log {name!r:.100}")
        return _text(self._folder.file(run, name).read_bytes())

    def _frame(self, request: web.Request) -> web.Response:
        run, name = self._folder.inside(_at(request)), request.query.get("name", "")
        return web.Response(body=read_frame(self._folder, run, name), content_type="image/png")

    def _audits(self, request: web.Request, cached: CachedRead | None = None) -> web.Response:
        return self._page("audits", audits=(cached or self._read(request)).audits)

    def _audit(self, request: web.Request) -> web.Response:
        at = _at(request)
        report = read_audit(self._folder, at)
        shared = [len(list(takewhile(bool, map(eq, *leak.values)))) for leak in report.leaks]
        return self._page("audit", at=at, report=report, shared=shared)

    def _evidence(self, request: web.Request) -> web.Response:
        at, name = _at(request), request.query.get("name", "")
        for leak in read_audit(self._folder, at).leaks:
            if name == leak.picture:
                image = self._folder.file(at, name).read_bytes()
                return web.Response(body=image, content_type="image/png")
            if name in leak.transcripts:
                return _text(self._folder.file(at, name).read_bytes())
        raise InputError(f"The audit has no evidence {name!r:.100}")

    def _tracks(self, request: web.Request) -> web.Response:
        from harness.viewer.tracks import review_tracks

        results = self._read(request).results
        return self._page("tracks", reviews=review_tracks(results), results=results)


def _at(request: web.Request, name: str = "at") -> str:
    """The path of a run or an audit. A folder's name need not be UTF-8."""
    query = dict(parse_qsl(request.rel_url.raw_query_string, errors="surrogateescape"))
    return query.get(name, ".")


def _number(request: web.Request, count: int) -> int:
    asked = request.query.get("n", "")[:12]
    if not asked.isdecimal() or int(asked) >= count:
        raise InputError(f"The run has no step {asked!r}")
    return int(asked)


def _text(data: bytes) -> web.Response:
    return web.Response(body=data, content_type="text/plain", charset="utf-8")
