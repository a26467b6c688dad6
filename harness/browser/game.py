"""A browser game that has been found and checked, but not started."""

import functools
import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harness.base.errors import InputError
from harness.browser.backstage import Judge
from harness.browser.byproducts import kind_of
from harness.browser.site import Site, with_contents
from harness.browser.spec import GameSpec
from harness.browser.vendor import vendored_path
from harness.core.ports import GameInfo, GameTask, Params, Ports, Setup
from harness.core.scene import Surface

if TYPE_CHECKING:
    from harness.browser.chromium import Chromium

_NO_ADAPTER = "({truth: () => null, status: () => ({done: false})})"


class BrowserGame:
    """The files in `root` but for the `private` ones, a spec, and an adapter's source text.

    A game with a `judge` may have "" as its adapter.
    """

    def __init__(
        self,
        root: Path,
        spec: GameSpec,
        adapter: str,
        source: str,
        build_hash: str | None = None,
        private: Sequence[Path] = (),
        judge: Judge | None = None,
    ) -> None:
        for_server = _server_files(root, spec)
        private = [*for_server, *private, *(judge.files if judge else ())]
        self.site = Site(root, private, for_server)
        self.spec = spec
        self.adapter = _NO_ADAPTER if judge and not adapter else adapter
        self.has_adapter = bool(adapter)
        self.judge = judge
        self.vendored = {url: vendored_path(self.site.root, url) for url in spec.vendor}
        self._source = source
        self._build_hash = build_hash
        self._private = private
        self._viewport = (spec.viewport[0], spec.viewport[1])

    @functools.cached_property
    def info(self) -> GameInfo:
        spec = self.spec
        bounds = spec.score_range or ([0, 1] if spec.task else None)
        return GameInfo(
            name=spec.name,
            version=str(spec.version),
            source=self._source,
            summary=spec.summary or spec.goal,
            build_hash=self._build_hash or self._hash(self.site.files()),
            surface=Surface(
                kind="browser",
                viewport=self._viewport,
                tools=None if spec.tools is None else frozenset(spec.tools),
                keys=None if spec.keys is None else frozenset(spec.keys),
            ),
            score_range=(bounds[0], bounds[1]) if bounds else None,
            folders=(self.site.root,),
            default_params=spec.default_params,
            # Only a first check: whether it gives one is known once the page has loaded.
            has_solution="solution" in self.adapter,
            tasks={task.name.lower(): task for task in tasks_of(spec, self.site.root)},
            varies_by_seed=not spec.tasks if spec.varies_by_seed is None else spec.varies_by_seed,
        )

    def check_params(self, params: Params) -> Params:
        """Defaults that a task may replace are left out, so that all tasks give the same."""
        checked, left_out = self.spec.check_params(params), self._task_params - params.keys()
        return {name: value for name, value in checked.items() if name not in left_out}

    @functools.cached_property
    def _task_params(self) -> set[str]:
        return {name for task in (self.spec.tasks or {}).values() for name in task.params}

    async def open(self, setup: Setup, chromium: "Chromium") -> Ports:
        from harness.browser.controller import Controller

        controller = Controller(self, setup, chromium)
        await controller.open(self._viewport)
        judge = controller.judge if self.judge else None
        # Only a `reset` deals again, and nothing takes a server's part of the deal back.
        is_redealt = "reset" in self.adapter and not (self.spec.server or self.judge)
        redeal = controller.redeal if is_redealt else None
        return Ports(controller, controller, controller, judge=judge, redeal=redeal)

    @functools.cached_property
    def former_builds(self) -> set[str]:
        """Release 0.1 hashed suite files and boards too. A board may have come after the runs."""
        found = () if self._build_hash else self.site.files(with_byproducts=True)
        kinds = {path: kind_of(path) for path in found}
        if not any(kinds.values()):
            return set()
        return {self._hash(kinds), self._hash(path for path in kinds if kinds[path] != "board")}

    def _hash(self, files: Iterable[Path]) -> str:
        digest = hashlib.sha256()
        judge = [self.judge.source] if self.judge else []
        for text in (self.spec.model_dump_json(exclude_defaults=True), self.adapter, *judge):
            digest.update(hashlib.sha256(text.encode()).digest())
        files = [*files, *with_contents(self._private)]
        if judge or (self.spec.server and self.spec.server.command):
            files += sorted({path for path in self.site.copied() if path.is_file()} - set(files))
        for path in files:
            name = os.path.relpath(path, self.site.root) if path not in self._private else path.name
            try:
                status = path.stat()
                content = _file_digest(path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            except OSError as error:
                raise InputError(f"{path}: {error.strerror}") from None
            digest.update(bytes(Path(name)) + b"\0" + content)
        return digest.hexdigest()


def tasks_of(spec: GameSpec, root: Path) -> list[GameTask]:
    return [
        GameTask(
            name,
            task.goal,
            task.params,
            Path(os.path.normpath(root / task.solution)) if task.solution else None,
        )
        for name, task in (spec.tasks or {}).items()
    ]


def _server_files(folder: Path, spec: GameSpec) -> list[Path]:
    """The server's own files, which hold what the page must not see."""
    command = (spec.server and spec.server.command) or []
    named = (Path(os.path.normpath(folder / str(part))) for part in command if len(str(part)) < 200)
    return [path for path in named if path.is_relative_to(folder) and path.is_file()]


@functools.lru_cache(maxsize=8192)
def _file_digest(path: Path, *_version: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
