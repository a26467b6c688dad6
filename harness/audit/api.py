"""An audit from Python. The command line calls this too."""

import re
import secrets
from datetime import UTC, datetime
from pathlib import Path

from harness.audit.agent_scripts import scripts_of
from harness.audit.audit import audit_scenario
from harness.audit.cache import AuditCache
from harness.audit.report import AuditReport
from harness.base.blocking import run_to_end
from harness.base.errors import InfraError, InputError
from harness.core.ports import Params
from harness.games.catalog import name_a_task
from harness.runner.host import Host
from harness.runner.plan import Request, prepare, prepare_scenario

AGENT_RUNS = 2


def audit(
    game: str | Path,
    track: str | Path,
    *,
    params: Params | None = None,
    agent: str | Path | None = None,
    model: str | None = None,
    backend: str | None = None,
    seed: int | None = None,
    quick: bool = False,
    fresh: bool = False,
    out: str | Path = "audits",
) -> tuple[AuditReport, Path]:
    """Returns the report, and the new folder inside `out` that holds it with its evidence.

    `agent` first plays in its sandbox; twins then play its calls beside the audit's own scripts.
    `fresh` plays those scripts even if the machine's cache has their results.
    """
    game = name_a_task(game)
    scenario = prepare_scenario(game, track, params)
    name = re.sub(r"[^\w-]+", "-", scenario.game.info.name)[:40]
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{name}-{secrets.token_hex(4)}"
    folder = Path(out).expanduser().absolute() / stamp
    request = agent and Request(
        game=game, track=track, agent=agent, params=params or {}, model=model, allow_unsafe=True
    )
    plan = prepare(request) if request else None
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"Cannot write an audit into {out}: {error.strerror}") from None

    async def perform() -> AuditReport:
        async with Host(backend) as host:
            runs = [await host.run(plan, folder) for _ in range(AGENT_RUNS)] if plan else []
            scripts = scripts_of(runs, AGENT_RUNS)
            if runs and not scripts:
                raise InfraError(f"The agent's run gave no calls to audit: {runs[0].result.cause}")
            return await audit_scenario(
                scenario,
                host.chromium,
                folder,
                quick=quick,
                seed=seed,
                agent_scripts=scripts,
                cache=AuditCache(fresh),
            )

    return run_to_end(perform()), folder
