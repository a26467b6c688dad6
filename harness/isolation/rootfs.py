"""A small root file system copied from the host: Python, numpy, Pillow and a few shell tools.

It is bubblewrap's root, and Docker's base where no registry answers. Copying by name keeps out the
host's site-packages, which hold game source, and needs neither privilege nor a network.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from harness.base.errors import InfraError
from harness.base.shipped import IMAGES
from harness.isolation import layout
from harness.isolation.cache import Built, announce, cached, digest_of
from harness.isolation.payload import compile_bytecode, write_files

_TOOLS = """
    sh bash env awk grep sed find xargs base64 basename cat chmod cp cut date dd dirname echo expr
    false head id ln ls mkdir mkfifo mktemp mv od printf pwd readlink rm rmdir seq sha256sum sleep
    sort stat tail tee test timeout touch tr true uname uniq wc whoami yes
"""
# Wheels may count on these beside libc, though Python itself does not load them.
_WHEEL_LIBRARIES = """
    libanl.so.1 libdl.so.2 libgcc_s.so.1 libm.so.6 libmvec.so.1 libnss_files.so.2 libpthread.so.0
    libresolv.so.2 librt.so.1 libstdc++.so.6 libutil.so.1 libz.so.1
"""
_LEFT_OUT = shutil.ignore_patterns(
    *("site-packages", "dist-packages", "sitecustomize.py", "__pycache__", "config-*", "test"),
    *("ensurepip", "idlelib", "lib2to3", "tkinter", "turtledemo", "_tkinter*", "_test*"),
)
_LINKS = {"bin": "usr/bin", "lib": "usr/lib", "lib64": "usr/lib", "usr/lib64": "lib"}
_MOUNT_POINTS = (
    *("/dev", "/proc", "/tmp"),
    *(layout.AGENT, layout.KEEP, layout.FOGBOX, layout.REQUIREMENTS),
)
_SETTINGS = {
    "etc/passwd": "root:x:0:0::/:/bin/sh\n"
    f"nobody:x:{layout.USER_ID}:{layout.USER_ID}::/tmp:/bin/sh\n",
    "etc/group": f"root:x:0:\nnogroup:x:{layout.USER_ID}:\n",
    "etc/hosts": layout.HOSTS,
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}


def bundled_versions() -> list[str]:
    return [f"{name}=={metadata.version(name)}" for name in layout.BUNDLED]


def root_file_system() -> Built:
    recipe = [Path(__file__).read_bytes(), (IMAGES / "sitecustomize.py").read_bytes()]
    key = digest_of([*recipe, sys.version, sys.base_prefix, *bundled_versions()])
    return cached("root", key, _build)


def borrowed_python() -> tuple[str, ...]:
    """The command that runs this root's Python, with its own C library, inside any image."""
    loader = next(root_file_system().path.glob("usr/lib/ld-*")).name
    libraries = f"{layout.BORROWED_ROOT}/usr/lib"
    python = f"{layout.BORROWED_ROOT}/usr/local/bin/python3"
    return f"{libraries}/{loader}", "--library-path", libraries, python


def _build(root: Path) -> None:
    if sys.platform != "linux":
        raise InfraError("A sandbox can be made from this machine's own Python only on Linux.")
    announce("Copying Python for the sandbox")
    for folder in ("/usr/bin", "/usr/lib", "/usr/local/bin", *_MOUNT_POINTS):
        _within(root, folder).mkdir(parents=True)
    for link, target in _LINKS.items():
        (root / link).symlink_to(target)
    write_files(root, {name: text.encode() for name, text in _SETTINGS.items()})
    _copy_libraries(root, [*_copy_python(root), *_copy_packages(root), *_copy_tools(root)])
    compile_bytecode(root, "/")


def _within(root: Path, path: str) -> Path:
    return root / path.lstrip("/")


def _copy_python(root: Path) -> list[Path]:
    """Copy Python, and return the originals that need shared libraries."""
    name = f"python{layout.PYTHON_VERSION}"
    interpreter = Path(sys.executable).resolve()
    shutil.copy(interpreter, root / "usr/local/bin" / name)
    for alias in ("python", "python3"):
        (root / "usr/local/bin" / alias).symlink_to(name)
    source = Path(sysconfig.get_path("stdlib"))
    target = root / "usr/local" / sys.platlibdir / name
    shutil.copytree(source, target, ignore=_LEFT_OUT, ignore_dangling_symlinks=True)
    shutil.copy(IMAGES / "sitecustomize.py", target)
    for settings in target.glob("_sysconfigdata*.py"):
        settings.write_text(settings.read_text().replace(sys.base_prefix, "/usr/local"))
    return [interpreter, *(source / path.relative_to(target) for path in target.rglob("*.so"))]


def _copy_packages(root: Path) -> list[Path]:
    binaries = []
    for name in layout.BUNDLED:
        for file in metadata.files(name) or []:
            unwanted = {"..", "tests", "__pycache__", "direct_url.json"}.intersection(file.parts)
            if not unwanted and file.suffix not in (".pyi", ".a"):
                target = _within(root, layout.PACKAGES) / file
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), target)
                if file.suffix == ".so":
                    binaries.append(Path(file.locate()))
    return binaries


def _copy_tools(root: Path) -> list[Path]:
    found = (shutil.which(name, path=os.defpath) for name in _TOOLS.split())
    tools = [Path(path) for path in found if path]
    for tool in tools:
        shutil.copy(tool, root / "usr/bin")
    return tools


def _copy_libraries(root: Path, binaries: list[Path]) -> None:
    needed = _libraries_of(binaries)
    libc = next((path for name, path in needed.items() if name.startswith("libc.")), None)
    beside = [libc.with_name(name) for name in _WHEEL_LIBRARIES.split()] if libc else []
    needed = {path.name: path for path in beside if path.exists()} | needed
    in_wheels = {path.name for path in _within(root, layout.PACKAGES).rglob("*.so*")}
    for name, path in needed.items():
        if name not in in_wheels:
            # The loader goes by its full path, and every other library by its name.
            target = _within(root, name if name.startswith("/") else f"/usr/lib/{name}")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)


def _libraries_of(binaries: list[Path]) -> dict[str, Path]:
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False)
    found = re.findall(r"^\t(?:(\S+) => )?(/.+) \(0x", listing.stdout, re.MULTILINE)
    return {name or path: Path(path) for name, path in reversed(found)}
