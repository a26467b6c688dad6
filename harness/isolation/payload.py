"""The `sandbox` package as sandboxes get it: always the current one, with its bytecode."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from harness.base.errors import InputError
from harness.base.shipped import SANDBOX_PACKAGE
from harness.isolation import layout
from harness.isolation.cache import Built, cached, digest_of


def package_files() -> dict[str, bytes]:
    files = {}
    for folder, children, names in os.walk(SANDBOX_PACKAGE):
        children[:] = [name for name in children if name != "__pycache__" and name[0] != "."]
        for path in (Path(folder, name) for name in names if name[0] != "."):
            files[f"sandbox/{path.relative_to(SANDBOX_PACKAGE)}"] = path.read_bytes()
    return files


def sandbox_package() -> Built:
    files = package_files()

    def build(target: Path) -> None:
        write_files(target, files)
        compile_bytecode(target, layout.FOGBOX)

    contents = (part for item in sorted(files.items()) for part in item)
    return cached("package", digest_of([layout.PYTHON_VERSION, *contents]), build)


def write_files(target: Path, files: Mapping[str, bytes]) -> None:
    """Write the files so that any user can read them, whatever the umask."""
    make_folders(target, files)
    for name, content in files.items():
        (target / name).write_bytes(content)
        (target / name).chmod(0o644)


def make_folders(target: Path, names: Iterable[str]) -> None:
    """Make the folders that files of these names need."""
    folders = {PurePosixPath()}
    for name in names:
        relative = PurePosixPath(name)
        if relative.is_absolute() or ".." in relative.parts or not relative.parts:
            raise InputError(f"{name!r} is not a path within the agent's folder")
        if relative.parent not in folders:
            folders.update(relative.parents)
    for folder in sorted(folders):
        (target / folder).mkdir(exist_ok=True)
        (target / folder).chmod(0o755)


def compile_bytecode(folder: Path, mounted_at: str) -> None:
    """Write the bytecode that sandboxes cannot. Compiling runs none of the code."""
    command = [sys.executable, "-I", "-S", "-m", "compileall", "-qq"]
    command += ["--invalidation-mode", "unchecked-hash", "-s", str(folder), "-p", mounted_at]
    # A file that does not compile fails when it is imported, as it would anywhere.
    subprocess.run([*command, folder], capture_output=True, check=False)
