"""The part of `make setup` that pip cannot do: a browser, bubblewrap and the sandboxes' images."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness.backstage.packing import clock_library
from harness.base.errors import FogboxError
from harness.browser.locate import find_chromium
from harness.diagnostics.doctor import diagnose, is_ready
from harness.isolation.backends import BACKENDS, open_backend
from harness.isolation.ports import Program

# Latin, the metrics of Arial and Times, icons, emoji and CJK, or a game may be unreadable.
FONTS = {
    "fonts-dejavu-core": "DejaVuSans.ttf",
    "fonts-liberation": "LiberationSans-Regular.ttf",
    "fonts-material-design-icons-iconfont": "MaterialIcons-Regular.ttf",
    "fonts-noto-color-emoji": "NotoColorEmoji.ttf",
    "fonts-wqy-microhei": "wqy-microhei.ttc",
    "fonts-lohit-deva": "Lohit-Devanagari.ttf",
    "fonts-tlwg-loma-otf": "Loma.otf",
}


def succeeds(*command: str, seconds: int = 900) -> bool:
    try:
        return subprocess.run(command, timeout=seconds, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def apt_install(*packages: str) -> bool:
    if not shutil.which("apt-get"):
        return False
    print(f"Installing {', '.join(packages)}...", flush=True)
    apt = [
        *["sudo"] * (os.geteuid() != 0),
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
    ]
    succeeds(*apt, "update")
    return succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)


def install_browser() -> None:
    if apt_install("chromium-headless-shell"):
        return
    print("Asking Playwright for a browser...", flush=True)
    playwright = [sys.executable, "-m", "playwright", "install", "chromium-headless-shell"]
    if not succeeds(*playwright, *["--with-deps"] * bool(shutil.which("apt-get"))):
        apt_install("chromium")


def main() -> int:
    if not find_chromium():
        install_browser()
    wanted = {"bubblewrap": bool(shutil.which("bwrap")), "libfaketime": bool(clock_library())}
    installed = {path.name for path in Path("/usr/share/fonts").rglob("*")}
    wanted |= {package: file in installed for package, file in FONTS.items()}
    if missing := [package for package, present in wanted.items() if not present]:
        apt_install(*missing)
    for name in BACKENDS:
        try:
            backend = open_backend(name)
        except FogboxError:
            continue
        backend.prepare(Program(("python",)))
    checks = diagnose(start=False)
    for check in checks:
        if not check.ok:
            print(f"{check.name}: {check.detail}", file=sys.stderr)
    return 0 if is_ready(checks) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FogboxError as error:
        sys.exit(f"error: {error}")
