"""Python requirements, unpacked from wheels on the host without running any of their code."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from harness.base.errors import InfraError, InputError
from harness.isolation import layout
from harness.isolation.cache import Built, announce, cached, digest_of
from harness.isolation.payload import compile_bytecode

_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)$", re.IGNORECASE)
# The oldest glibc among the official images that Fogbox builds on.
_GLIBC_MINOR = 36
# --only-binary does not cover a dependency given by URL, which pip would build. A build needs a
# child process, so pip is allowed none.
_PIP = """
import runpy, sys
def refuse(event, _):
    if event in ("subprocess.Popen", "os.exec", "os.fork", "os.posix_spawn", "os.system"):
        raise PermissionError("Fogbox installs wheels only and builds nothing")
sys.addaudithook(refuse)
runpy.run_module("pip", run_name="__main__")
"""


def checked_requirement(text: str) -> str:
    """The requirement in its normal form. Raises `ValueError` for an option, a path or a URL."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        requirement = Requirement(text.strip())
    except InvalidRequirement:
        requirement = None
    if requirement is None or requirement.url or _ARCHIVE.search(requirement.name):
        raise ValueError(
            "expected a package name with an optional version, such as `openai>=1.50` "
            "(no option, path or URL)"
        )
    return str(requirement)


def requirements_folder(
    requirements: Sequence[str], machine: str | None = None, mounted_at: str = layout.REQUIREMENTS
) -> Built:
    """The requirements, installed for the Linux architecture `machine`, or for the host."""
    wanted = set()
    for text in requirements:
        try:
            wanted.add(checked_requirement(text))
        except ValueError as error:
            raise InputError(f"Requirement {text!r}: {error}") from None
    names = sorted(wanted)

    def build(target: Path) -> None:
        announce(f"Fetching {', '.join(names)} for the sandbox")
        _install(names, machine, target)
        for script in target.glob("bin/*"):
            # pip wrote the path of the host's interpreter.
            content = script.read_bytes()
            script.write_bytes(content.replace(sys.executable.encode(), b"/usr/local/bin/python"))
        compile_bytecode(target, mounted_at)

    return cached("wheels", _key(names, machine, mounted_at), build)


def exact_versions(requirements: Sequence[str]) -> tuple[str, ...]:
    """All that the requirements install on this machine, each as `NAME==VERSION`."""
    from packaging.utils import canonicalize_name

    machine = None if sys.platform == "linux" else platform.machine().replace("arm64", "aarch64")
    folder = requirements_folder(requirements, machine).path
    found = metadata.distributions(path=[str(folder)])
    names = sorted(checked_requirement(f"{canonicalize_name(e.name)}=={e.version}") for e in found)

    def share(target: Path) -> None:
        shutil.copytree(folder, target, copy_function=os.link, dirs_exist_ok=True)

    # So that the same files are not fetched again under their exact names.
    cached("wheels", _key(names, machine, layout.REQUIREMENTS), share)
    return tuple(names)


def _key(names: list[str], machine: str | None, mounted_at: str) -> str:
    setting = [layout.PYTHON_VERSION, machine or f"host {platform.machine()}", mounted_at]
    return digest_of([*setting, *names])


def _install(names: list[str], machine: str | None, target: Path) -> None:
    command = [sys.executable, "-I", "-c", _PIP, "install", "--only-binary=:all:", "--no-compile"]
    command += ["--quiet", "--no-input", "--disable-pip-version-check", "--no-warn-conflicts"]
    command += ["--root-user-action=ignore", f"--target={target}", "--report=report.json"]
    if machine:
        tags = [f"manylinux_2_{minor}" for minor in range(_GLIBC_MINOR, 16, -1)]
        command += [f"--platform={tag}_{machine}" for tag in (*tags, "manylinux2014")]
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run([*command, "--", *names], cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            cause = "\n".join(done.stderr.strip().splitlines()[-4:])[-1000:]
            outage = re.search(r"Retrying \(|No space left|No module named pip", done.stderr)
            fault = InfraError if outage else InputError
            raise fault(f"Cannot install {', '.join(names)} from wheels:\n{cause}")
        report = json.loads(Path(scratch, "report.json").read_bytes())
    if direct := [each["metadata"]["name"] for each in report["install"] if each["is_direct"]]:
        raise InputError(f"A requirement asks for {direct[0]} by URL, which is not allowed.")
