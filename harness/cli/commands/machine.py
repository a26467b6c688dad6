"""`fogbox doctor`, `fogbox clean` and `fogbox images build`"""

from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

import typer

from harness.base.errors import InfraError
from harness.cli import options
from harness.cli.commands import app
from harness.cli.output import ExitStatus, print_json, print_table, say

images = typer.Typer(help="The sandboxes' Docker images.", no_args_is_help=True)
app.add_typer(images, name="images")


@app.command()
def doctor(json: options.Json = False) -> None:
    """Start the browser and each sandbox, and say what is missing and how to get it."""
    from harness.diagnostics.doctor import diagnose, is_ready

    checks = diagnose()
    ready = is_ready(checks)
    if json:
        print_json({"ready": ready, "checks": [asdict(check) for check in checks]})
    else:
        rows = ([each.name, "ok" if each.ok else "missing", each.detail] for each in checks)
        print_table(["part", "state", "detail"], rows)
        say("Ready." if ready else "Not ready: a browser and one backend are needed.")
    if not ready:
        raise typer.Exit(ExitStatus.NO_VERDICT)


@app.command()
def clean(json: options.Json = False) -> None:
    """Remove the sandboxes that a killed Fogbox left, and nothing else."""
    from harness.isolation.backends import open_backend
    from harness.isolation.lease import release_orphans

    docker = None
    with suppress(InfraError):
        docker = open_backend("docker")
    removed = docker.remove_orphans() if docker else release_orphans()
    if json:
        print_json({"removed": removed})
    else:
        say("\n".join(f"removed {name}" for name in removed) or "Nothing was left behind.")


@images.command()
def build(
    base: Annotated[
        str | None, typer.Option(help="A Python image, or `local` to use this machine's Python.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Build even if they exist.")] = False,
    json: options.Json = False,
) -> None:
    """Build the agent's and the workbench's images."""
    from harness.isolation.engine import connect
    from harness.isolation.images import Images

    built = Images(connect()).build(base, force=force)
    if json:
        print_json({"images": built})
    else:
        say("\n".join(f"{tag} {digest}" for tag, digest in built.items()))
