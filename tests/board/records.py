"""Writes records of runs that never happened, for boards of any shape and size."""

import secrets
from functools import cache
from itertools import count

from harness.audit.report import AuditReport
from harness.manifest.fingerprint import fingerprint
from harness.manifest.load import load_manifest
from harness.records.model import AgentHeader, GameHeader, GameResult, Header, RunFile, judge

_clock = count()


@cache
def _track(name):
    manifest = load_manifest(name)
    return fingerprint(manifest), manifest.model_dump_json()


def write_run(
    out, agent, seed, won, *, game="vault", build="b1", track="pure-vision", status="completed",
    score=None, score_range=(0, 10), scaffold="custom", settings=None, task=None,
    varies_by_seed=True, **header,
):  # fmt: skip
    """`won` is a list for a run of several games."""
    number, wins = next(_clock), won if isinstance(won, list) else [won]
    games = [
        GameResult(
            success=each, score=10 * each if score is None else score,
            ended_by="game", steps=5, refused_calls=0, ticks=30, tokens=100,
        )
        for each in wins
    ]  # fmt: skip
    head = Header(
        run_id=secrets.token_hex(16),
        started_at=f"2027-01-01T00:00:00.{number:06}+00:00",
        game=GameHeader(
            name=game, version="1", source="/private/game", build_hash=build, params={},
            score_range=score_range, task=task, varies_by_seed=varies_by_seed,
        ),
        agent=AgentHeader(
            name=agent, source="/private/agent", hash="sha256:1", scaffold=scaffold,
            model_settings=settings or {},
        ),
        track=track,
        fingerprint=_track(track)[0],
        time_mode="stepped",
        seed=str(seed),
        versions={},
        **{"games": len(wins)} | header,
    )  # fmt: skip
    folder = out / f"run-{number}"
    folder.mkdir(parents=True)
    file = RunFile(header=head, result=judge(status, games, head.games))
    (folder / "run.json").write_text(file.model_dump_json(indent=1))
    (folder / "manifest.json").write_text(_track(track)[1])
    return folder


def write_runs(out, agent, wins, seeds=range(20), **options):
    return [write_run(out, agent, s, n < wins, **options) for n, s in enumerate(seeds)]


def write_audit(out, game, verdict, track="pure-vision"):
    report = AuditReport(
        verdict=verdict, reason="", game=game, build_hash="b1", params={}, track=track,
        fingerprint=_track(track)[0], seed="1", quick=False, leaks=[], coverage=[],
        share_compared=1, pixels_judged=True, timing_tested=True, controls={}, not_proven=[],
        plays=1, seconds=1,
    )  # fmt: skip
    (folder := out / f"audit-{game}-{track}").mkdir(parents=True)
    (folder / "audit.json").write_text(report.model_dump_json())
