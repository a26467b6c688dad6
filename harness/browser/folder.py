"""Reads a game's folder: its game.yaml, and the files that it names."""

import os
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.base.yamlfile import Document, read_document
from harness.browser.backstage import Judge
from harness.browser.game import BrowserGame, tasks_of
from harness.browser.script import game_api_adapter
from harness.browser.site import SPEC_FILE, Site, content_type
from harness.browser.spec import GameSpec


def read_spec(folder: Path) -> GameSpec:
    return _read(folder).validate(GameSpec)


def load_folder(path: Path | str, source: str | None = None) -> BrowserGame:
    folder = Path(path).resolve()
    if folder.name == SPEC_FILE and folder.is_file():
        folder = folder.parent
    document = _read(folder)
    spec = document.validate(GameSpec)
    _check_tasks(folder, spec, document)
    solutions = {task.solution: None for task in tasks_of(spec, folder) if task.solution}
    private, judge, adapter = list(solutions), _read_judge(folder, spec, document), ""
    if spec.task:
        adapter = game_api_adapter(spec.task)
    elif spec.adapter or not judge or (folder / "adapter.js").exists():
        private.append(Path(os.path.normpath(folder / (spec.adapter or "adapter.js"))))
        adapter = _read_source(private[-1], document, "adapter")
    game = BrowserGame(folder, spec, adapter, source or str(folder), private=private, judge=judge)
    _check_entry(game, document)
    for index, (url, copy) in enumerate(game.vendored.items()):
        if not game.site.find(copy.relative_to(folder).as_posix()):
            cause = f"{url} has not been fetched; run `fogbox games vendor {folder}`"
            raise document.error(("vendor", index), cause)
    return game


def _read(folder: Path) -> Document:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    if not (folder / SPEC_FILE).exists():
        near = [name for name in _names(folder) if name.lower() in (SPEC_FILE, "game.yml")]
        advice = f"rename {near[0]}" if near else "`fogbox games new` writes one"
        raise InputError(f"{folder}: no {SPEC_FILE} here; {advice}")
    return read_document(folder / SPEC_FILE)


def _read_judge(folder: Path, spec: GameSpec, document: Document) -> Judge | None:
    if not spec.judge:
        return None
    path = Path(os.path.normpath(folder / spec.judge))
    if path.suffix.lower() != ".py":
        raise document.error(("judge",), "name a .py file that defines judge(ending)")
    return Judge(_read_source(path, document, "judge"), [path])


def _read_source(path: Path, document: Document, key: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        cause = f"{path.name}: {error.strerror}{did_you_mean(path.name, _names(path.parent))}"
    except ValueError:
        cause = f"{path.name} is not UTF-8 text"
    raise document.error((key,), cause)


def _check_tasks(folder: Path, spec: GameSpec, document: Document) -> None:
    for task in tasks_of(spec, folder):
        try:
            spec.check_params(task.params)
        except InputError as error:
            raise document.error(("tasks", task.name, "params"), str(error)) from None
        if (path := task.solution) and not (
            path.suffix.lower() == ".py" and path.is_file() and path.is_relative_to(folder)
        ):
            hint = did_you_mean(path.name, _names(path.parent))
            cause = f"{path.name} is no .py file within the game's folder{hint}"
            raise document.error(("tasks", task.name, "solution"), cause)


def _check_entry(game: BrowserGame, document: Document) -> None:
    entry, server = urlsplit(game.spec.entry), game.spec.server
    if entry.scheme or entry.netloc:
        raise document.error(("entry",), "give a path within the game's folder, not a URL")
    path = "/" + entry.path.removeprefix("./").lstrip("/")
    if game.site.forbids(path):
        raise document.error(("entry",), f"{entry.path} is outside the folder, or is never served")
    if server and path.startswith(tuple(server.paths)):
        return
    file = game.site.find(path) or _add_route(game.site, unquote(path))
    if file is None:
        wanted = game.site.root / path.lstrip("/")
        hint = did_you_mean(wanted.name, _names(wanted.parent))
        raise document.error(("entry",), f"{entry.path}: no such file{hint}")
    if "html" not in content_type(file.name):
        raise document.error(("entry",), f"{entry.path} is not an HTML page")


def _add_route(site: Site, path: str) -> Path | None:
    """Let the nearest index.html above an entry answer it, unless that looks like a file."""
    route = PurePosixPath(path)
    if route.suffix[1:].isalpha() or (site.root / path.lstrip("/")).exists():
        return None
    for folder in map(str, route.parents):
        if page := site.find(folder):
            site.routes[path] = folder
            return page
    return None


def _names(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*")]
