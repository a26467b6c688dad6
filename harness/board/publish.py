"""Writes a report to a file, in a form that is fit to publish."""

from pathlib import Path

from harness.base.errors import InputError
from harness.board.model import BoardReport
from harness.board.text import render_csv, render_markdown

_SUFFIXES = {"html": (".html", ".htm"), "markdown": (".md", ".markdown"), "csv": (".csv",)}


def render(report: BoardReport, kind: str) -> str:
    if kind == "html":
        from harness.board.html import render_page

        return render_page(report)
    return render_csv(report) if kind == "csv" else render_markdown(report)


def write(report: BoardReport, kind: str, path: Path) -> None:
    path, suffixes = path.expanduser(), _SUFFIXES[kind]
    # A slip such as `--csv suite.yaml` must not cost the file.
    if path.is_file() and path.suffix.lower() not in suffixes:
        raise InputError(f"{path} exists and does not end in {suffixes[0]}, so it is left alone")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(report, kind), encoding="utf-8", newline="")
    except (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write {path}: {error.strerror}") from None
