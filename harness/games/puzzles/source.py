"""Gets the collection's source: from Debian's source package, or from what the user names."""

import lzma
import platform
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from harness.base.errors import InfraError, InputError

PACKAGE = "sgt-puzzles"
MAX_BYTES = 64 * 2**20

Files = dict[str, bytes]
_Entry = tuple[PurePosixPath, int, Callable[[], bytes]]
_HEADER = "puzzles.h"
_ARCHIVE = f"{PACKAGE}_*.orig.tar.*z*"
_OTHERWISE = "Download the collection's source yourself, and name it with --source."


def read_source(path: Path) -> Files:
    """The files that a build needs, by name. No path that an archive names is written to."""
    if not path.exists():
        raise InputError(f"{path}: no such folder or archive")
    if path.suffix.lower() == ".dsc" or (path.is_dir() and not (path / _HEADER).exists()):
        beside = path if path.is_dir() else path.parent
        path = max(beside.glob(_ARCHIVE), default=path)
    try:
        if path.is_dir():
            return _choose(path, _in_folder(path))
        if tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                return _choose(path, _in_tar(tar))
        with zipfile.ZipFile(path) as archive:
            return _choose(path, _in_zip(archive))
    except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError):
        raise InputError(f"{path} is not a whole tar or zip archive") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def download_source() -> Files:
    """Asks the system's own mirror, with lists of its own: it needs no root and changes nothing."""
    if not shutil.which("apt-get"):
        raise InputError(f"Debian's source package needs apt-get, which is missing. {_OTHERWISE}")
    with tempfile.TemporaryDirectory(prefix="fogbox-puzzles-") as name:
        folder = Path(name)
        for each in ("lists/partial", "parts"):
            (folder / each).mkdir(parents=True)
        (folder / "sources.list").write_text(_source_lines(folder))
        own = [
            f"-oDir::Etc::sourcelist={folder}/sources.list",
            f"-oDir::Etc::sourceparts={folder}/parts",
            f"-oDir::State::lists={folder}/lists",
            f"-oDir::Cache={folder}",
        ]
        # One mirror may fail where another has the package.
        update = _apt(folder, *own, "update")
        fetch = _apt(folder, *own, "source", "--download-only", PACKAGE)
        if fetch.returncode:
            said = f"{update.stderr}{fetch.stderr}".strip()[-1500:]
            raise InfraError(f"apt-get could not download {PACKAGE}:\n{said}\n{_OTHERWISE}")
        return read_source(folder)


def _source_lines(folder: Path) -> str:
    """A `deb-src` line for each place from which this release of the system gets its packages."""
    release = platform.freedesktop_os_release()
    codenames = {release.get(f"{kind}_CODENAME") for kind in ("VERSION", "UBUNTU", "DEBIAN")}
    keyrings = ",".join(
        str(path)
        for system in ("debian", "ubuntu")
        if (path := Path(f"/usr/share/keyrings/{system}-archive-keyring.gpg")).exists()
    )
    form = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = _apt(folder, "indextargets", "--no-release-info", "--format", form).stdout
    lines = {
        f"deb-src [signed-by={keyrings}] {line}\n"
        for line in targets.splitlines()
        if (words := line.split())[2:] in (["main"], ["universe"]) and words[1] in codenames
    }
    if not (lines and keyrings):
        raise InputError(f"apt-get knows no Debian or Ubuntu mirror for this system. {_OTHERWISE}")
    return "".join(sorted(lines))


def _apt(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["apt-get", *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
    )


def _in_folder(folder: Path) -> Iterator[_Entry]:
    for path in (*folder.glob("*"), *folder.glob(f"*/{_HEADER}")):
        for file in [path] if path.parent == folder else path.parent.iterdir():
            if file.is_file():
                yield PurePosixPath(file), file.stat().st_size, file.read_bytes


def _in_tar(tar: tarfile.TarFile) -> Iterator[_Entry]:
    for member in tar:
        if member.isfile() and (file := tar.extractfile(member)):
            yield PurePosixPath(member.name), member.size, file.read


def _in_zip(archive: zipfile.ZipFile) -> Iterator[_Entry]:
    for member in archive.infolist():
        yield PurePosixPath(member.filename), member.file_size, partial(archive.read, member)


def _choose(source: Path, entries: Iterator[_Entry]) -> Files:
    """The C files, the licence and the list of sources that lie beside the topmost puzzles.h."""
    found, total = {}, 0
    for path, size, read in entries:
        if path.suffix in (".c", ".h") or path.name in ("CMakeLists.txt", "LICENCE"):
            if (total := total + size) > MAX_BYTES:
                raise InputError(f"{source} holds more than {MAX_BYTES >> 20} MiB of source")
            found[path] = read().replace(b"\r\n", b"\n")
    roots = [path.parent for path in found if path.name == _HEADER]
    if not roots:
        raise InputError(
            f"{source} is not the source of Simon Tatham's puzzles: it has no {_HEADER}"
        )
    root = min(roots, key=lambda folder: (len(folder.parts), folder))
    return {
        path.name: data
        for path, data in sorted(found.items())
        if path.parent == root and not path.name.startswith(".")
    }
