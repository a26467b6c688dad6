"""Folders that sit at the top of a checkout and inside the package in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent

MANIFESTS = _ROOT / "manifests"
IMAGES = _ROOT / "images"
# Copied into sandboxes as files; the host never imports it.
SANDBOX_PACKAGE = _PACKAGE.parent / "sandbox"
