"""Finds a Chromium to run. Standard library only, so that set-up can ask before all else."""

import os
import shutil
import sys
from pathlib import Path

from harness.base.errors import InputError

SETTING = "FOGBOX_CHROMIUM"
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome")
_PLAYWRIGHT_SHELLS = (
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/headless_shell",
)
_PLAYWRIGHT_BROWSERS = ("chromium-*/*/chrome", "chromium-*/*/*.app/Contents/MacOS/*")


def find_chromium() -> Path | None:
    """The browser in FOGBOX_CHROMIUM, on PATH or from Playwright; a headless shell first."""
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(str(Path(chosen).expanduser())):
            return Path(found).absolute()
        raise InputError(f"{SETTING} is {chosen!r}, which is not an executable file")
    for names, patterns in ((_SHELLS, _PLAYWRIGHT_SHELLS), (_BROWSERS, _PLAYWRIGHT_BROWSERS)):
        for found in filter(None, map(shutil.which, names)):
            return Path(found).absolute()
        for pattern in patterns:
            if builds := [p for p in _playwright_folder().glob(pattern) if os.access(p, os.X_OK)]:
                return max(builds, key=lambda path: (len(str(path)), path))
    return None


def _playwright_folder() -> Path:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if sys.platform == "darwin":
        return home_folder() / "Library/Caches/ms-playwright"
    return Path(os.environ.get("XDG_CACHE_HOME") or home_folder() / ".cache") / "ms-playwright"


def home_folder() -> Path:
    """A user whom the system does not list, as in many containers, may have none."""
    try:
        return Path.home()
    except RuntimeError:
        return Path("/nonexistent")
