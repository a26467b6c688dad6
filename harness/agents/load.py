"""Turns what a user gives as `--agent` into a program for a sandbox."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.agents.files import Collector, RefusedError
from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.base.shipped import SANDBOX_PACKAGE
from harness.base.yamlfile import Document, read_document
from harness.isolation.cache import digest_of
from harness.isolation.payload import package_files
from harness.isolation.ports import Program
from harness.isolation.snapshot import Snapshot

_STOCK_PACKAGE = "sandbox.agents"
_BRIDGE = ("python", "-m", "sandbox.bridge", "--")
_MODEL_SCAFFOLD = "stock model agent"
# A scripted agent whose file is as in release 0.1 keeps the hash that its records have.
_RELEASED = {
    "b136c272cf43b816609f45dae5e90bc60dff0dccad915ce955527cce74a0dd74": (
        "fd7e0a73457a196ded0a411d4937745d44103564b538b37eaad5a4cb4c119e63"
    ),
    "30a5a2246233bc7ce6384d74276734da467cb41aad2f4adf85562437e2d1a2ab": (
        "05a455f105d3fa58a998cd2fbaa8e49a0a0296e15327524f2e0ddfa1a1866b70"
    ),
    "87594f37d677de0fcf83b25a3195b03e100c7b51938e9b62e30769d9f63a5d2d": (
        "1dab9e27b5faee499a324e81bff29a36d1f8cbfdbad286f4b1280a5a8c01ab6f"
    ),
}


@dataclass(frozen=True)
class Agent:
    """An agent that is ready to run. `hash` covers what runs, not its place, name or model.

    `pinned` fills in `runs_on`, and keeps the hash without it in `unpinned_hash`.
    """

    name: str
    source: str
    program: Program
    hash: str
    model: str | None
    scaffold: str
    runs_on: tuple[str, ...] = ()
    unpinned_hash: str | None = None


def stock_agents() -> list[str]:
    modules = (SANDBOX_PACKAGE / "agents").glob("*.py")
    return sorted(path.stem for path in modules if not path.stem.startswith("_"))


def load_agent(source: str, *, exclude: Sequence[Path] = (), base: Path | None = None) -> Agent:
    """The agent of this name, or at this path under `base`, with no file from within `exclude`."""
    text = source.strip()
    if text.lower().startswith("model:"):
        model = text.partition(":")[2].strip()
        if not re.fullmatch(r"[^/\s]+/\S+", model):
            raise InputError(f"{source}: expected model:PROVIDER/NAME")
        return _agent(f"model:{model}", source, _stock_program("model"), model)
    if text.lower() in stock_agents():
        return _agent(text.lower(), source, _stock_program(text.lower()))
    path = Path(source).expanduser()
    if base:
        source = str(path := base / path)
    if text and path.is_dir():
        found = [path / name for name in ("agent.yaml", "agent.yml") if (path / name).exists()]
        if len(found) != 1:
            raise InputError(f"{source}: an agent's folder must hold one agent.yaml")
        path = found[0]
    if path.suffix.lower() == ".py":
        return _load_script(source, path, exclude)
    if path.suffix.lower() in (".yaml", ".yml"):
        return _load_spec(source, path, exclude)
    raise InputError(
        f"Unknown agent {source!r}: give a stock name ({', '.join(stock_agents())}), a .py file, "
        f"an agent.yaml or model:PROVIDER/NAME{did_you_mean(text, stock_agents()) or '.'}"
    )


def _stock_program(name: str) -> Program:
    return Program(("python", "-m", f"{_STOCK_PACKAGE}.{name}"))


def _load_script(source: str, path: Path, exclude: Sequence[Path]) -> Agent:
    if not path.is_file():
        raise InputError(f"{source}: no such file")
    # The user named this very file, so it may be a link; its target is held to the same rules.
    real = path.resolve()
    collector = Collector(real.parent, exclude)
    collector.add(real.name)
    script = collector.files[real.name]._replace(is_executable=False)
    files = Snapshot({path.name: script}, {path.name: real})
    # Without -P, an agent called random.py would be imported in place of the real module.
    program = Program(("python", "-P", f"./{path.name}"), files)
    return _agent(path.stem, source, program)


def _load_spec(source: str, path: Path, exclude: Sequence[Path]) -> Agent:
    from harness.agents.spec import AgentSpec

    document = read_document(path)
    spec = document.validate(AgentSpec)
    if not spec.command and not spec.image:
        raise document.error(["command"], "`command` is missing")
    if spec.command and (not spec.command[0] or "=" in spec.command[0]):
        raise document.error(["command"], "must begin with a program; variables go under `env`")
    if spec.bridge and not spec.command:
        raise document.error(["bridge"], "needs a `command` to run behind the bridge")
    if spec.image and spec.requirements:
        raise document.error(["requirements"], "with `image`, install them in that image instead")
    collector = Collector(path.parent.resolve(), exclude)
    if spec.files is None:
        _add_named_in(spec.command, collector, document)
    for index, pattern in enumerate(spec.files or []):
        try:
            _add_matching(pattern, collector)
        except InputError as error:
            raise document.error(["files", index], str(error)) from None
    program = Program(
        command=(*_BRIDGE * spec.bridge, *spec.command),
        files=Snapshot(collector.files, collector.originals),
        executables=frozenset(name for name, file in collector.files.items() if file.is_executable),
        env=spec.env,
        image=spec.image,
        requirements=tuple(sorted(set(spec.requirements))),
        keeps=spec.bridge if spec.keep is None else spec.keep,
    )
    name = spec.name or (collector.root.name if path.stem.lower() == "agent" else path.stem)
    return _agent(name, source, program, spec.model)


def _add_named_in(command: list[str], collector: Collector, document: Document) -> None:
    """Add the files that the command names, for an agent that lists no `files`."""
    for word in command:
        name = word.removeprefix("/agent/")
        if len(name) < 200 and not name.startswith("/") and (collector.root / name).is_file():
            try:
                collector.add(name)
            except InputError as error:
                raise document.error(["command"], str(error)) from None


def _add_matching(pattern: str, collector: Collector) -> None:
    is_literal = not re.search(r"[*?[]", pattern) or (collector.root / pattern).exists()
    if is_literal or pattern.startswith("/") or ".." in Path(pattern).parts:
        collector.add(pattern)
        return
    matched = False
    try:
        for path in collector.root.glob(pattern):
            try:
                collector.add(str(path.relative_to(collector.root)))
                matched = True
            except RefusedError:
                continue
    except ValueError as error:
        raise InputError(str(error)) from None
    if not matched:
        raise InputError(f"{pattern} matches no file that an agent may have")


def _agent(name: str, source: str, program: Program, model: str | None = None) -> Agent:
    module = program.command[2] if program.command[1:2] == ("-m",) and program.command[2:] else ""
    is_stock = module.startswith(f"{_STOCK_PACKAGE}.")
    files: dict[str, bytes | Path] = {**(_stock_files(module) if is_stock else {})}
    if isinstance(program.files, Snapshot):
        # The hash is of the copy that runs, whatever becomes of the originals.
        files |= {name: program.files.folder.path / name for name in program.files}
    settings = [program.command, sorted(program.env.items()), sorted(program.executables)]
    contents = (part for item in sorted(files.items()) for part in item)
    digest = digest_of([json.dumps([*settings, program.image, program.requirements]), *contents])
    # Files, an image or requirements could replace the stock code.
    if not is_stock or program.files or program.image or program.requirements:
        scaffold = "custom"
    else:
        scaffold = _MODEL_SCAFFOLD if module == f"{_STOCK_PACKAGE}.model" else "stock"
    return Agent(name, source, program, f"sha256:{_RELEASED.get(digest, digest)}", model, scaffold)


def _stock_files(module: str) -> dict[str, bytes]:
    """A scripted agent is its one file. Like any agent's, its hash leaves out the SDK."""
    files, own = package_files(), f"{module.replace('.', '/')}.py"
    return {own: files[own]} if own in files and module != f"{_STOCK_PACKAGE}.model" else files
