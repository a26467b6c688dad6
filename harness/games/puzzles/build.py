"""Compiles the collection's puzzles, each with Fogbox's front end, to WebAssembly."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness.base.errors import InputError
from harness.games.puzzles.source import Files

FRONTEND = Path(__file__).parent / "frontend"
PRESETS_FILE = "presets.json"

# The front end takes the place of these.
_REPLACED = {"midend.c", "drawing.c", "draw-poly.c", "printing.c", "ps.c", "version.c"}
# From -O2 on, each link would run an optimiser that takes longer than all the rest.
_COMPILE = ["-O1", "-w", "-I.", f"-I{FRONTEND}"]
_LINK = [
    "--no-entry",
    "-sSTANDALONE_WASM",
    "-sALLOW_MEMORY_GROWTH",
    "-sTOTAL_STACK=5MB",
    "-sERROR_ON_UNDEFINED_SYMBOLS=0",
]


@dataclass(frozen=True)
class Toolchain:
    emcc: str
    node: str


def find_toolchain() -> Toolchain:
    emcc, node = shutil.which("emcc"), shutil.which(os.environ.get("EMSDK_NODE") or "node")
    if not (emcc and node):
        raise InputError(
            f"Building the puzzles needs Emscripten, and `{'node' if emcc else 'emcc'}` is not on "
            "the PATH. On Debian or Ubuntu, run: sudo apt-get install emscripten"
        )
    return Toolchain(emcc, node)


def build(
    files: Files, names: Sequence[str], tools: Toolchain, work: Path, tell: Callable[[str], None]
) -> list[Path]:
    """Builds in the empty folder `work`, and gives the files that are to be kept."""
    needed = ["CMakeLists.txt", "LICENCE", *(f"{name}.c" for name in names)]
    if missing := [name for name in needed if name not in files]:
        listed = ", ".join(missing[:5]) + ", ..." * (len(missing) > 5)
        raise InputError(f"This source lacks {listed}. Use a whole release, from 2023 or later.")
    for name, data in files.items():
        (work / name).write_bytes(data)
    shared = [*_shared_sources(files), str(FRONTEND / "frontend.c")]
    objects = [f"{Path(source).stem}.o" for source in shared]

    def compile_shared(source: str) -> None:
        # The front end has a random_upto of its own, which can draw from the secret.
        renamed = ["-Drandom_upto=seeded_upto"] * (source == "random.c")
        _run(work, Path(source).name, tools.emcc, *_COMPILE, *renamed, "-c", source)

    def link(name: str) -> str:
        own = [f'-DPUZZLE_SOURCE="{name}.c"', f"-DPUZZLE_{name}", str(FRONTEND / "insight.c")]
        _run(work, name, tools.emcc, *_COMPILE, *own, *objects, *_LINK, "-o", f"{name}.wasm")
        return name

    tell("Compiling the code that the puzzles share")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(compile_shared, shared))
        for count, name in enumerate(pool.map(link, names), 1):
            tell(f"Built {name} ({count} of {len(names)})")
    programs = [f"{name}.wasm" for name in names]
    # Given as text, since a package.json further up could make node read the file as a module.
    script = (FRONTEND / "presets.js").read_text("utf-8")
    presets = _run(work, "the list of presets", tools.node, "-e", script, *programs)
    (work / PRESETS_FILE).write_text(json.dumps(json.loads(presets), indent=1), "utf-8")
    return [work / name for name in (*programs, PRESETS_FILE, "LICENCE")]


def _shared_sources(files: Files) -> list[str]:
    lists = re.findall(r"add_library\(([^)]*)\)", files["CMakeLists.txt"].decode(errors="replace"))
    return sorted(set(re.findall(r"\b\w[\w-]*\.c\b", " ".join(lists))) - _REPLACED)


def _run(work: Path, what: str, *command: str) -> str:
    done = subprocess.run(
        command, cwd=work, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        raise InputError(f"Could not build {what}:\n{done.stderr.strip()[:2000]}")
    return done.stdout
