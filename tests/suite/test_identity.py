"""What makes a new row of a board, and what does not."""

import asyncio
import io
import json
import os
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from harness.agents.load import load_agent
from harness.agents.pinning import pinned
from harness.base.errors import InputError
from harness.board.build import build_report
from harness.board.results import read_results
from harness.games.catalog import find_game
from harness.isolation.ports import Program
from harness.records.reader import open_run
from harness.suite.evaluate import evaluate
from harness.suite.expand import load_suite
from harness.suite.identity import identify
from harness.viewer.cached_read import CachedRead
from harness.viewer.folder import Folder
from tests.isolation.backends import required
from tests.models.conftest import provider  # noqa: F401
from tests.models.provider import call
from tests.suite.fixtures import results_in, write_game, write_suite
from tests.support import fogbox, fogbox_json

RELEASE = Path(__file__).parents[1] / "stored/release-0.1"


def play(suite, backend="bubblewrap", **options):
    return evaluate(suite, suite.with_name("out"), backend=backend, audit=False, **options)


def rows(out):
    (board,) = build_report(read_results(out)).boards
    return board.rows


def test_settings_that_cannot_change_an_answer_make_no_row(tmp_path):
    def identities(**settings):
        model = {"agent": "a.py", "model": "openai-compatible/m", "model_settings": settings}
        suite = write_suite(tmp_path, games=["text/battleship"], agents=[model], opponent=model)
        return {identify(cell.header) for cell in load_suite(suite, tmp_path / "out").cells}

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
        assert identities() == identities(timeout=5, retry_seconds=600) != identities(top_p=0.5)


async def test_an_image_is_resolved_once_and_a_new_one_is_a_new_row(tmp_path):
    async with required("docker") as backend:
        base = backend.images.for_program(Program(("true",)))["Id"]
        tag, built = f"fogbox-test-retag:{os.getpid()}", []

        def retag(*_):
            recipe = io.BytesIO(f"FROM {base}\nLABEL n={tag}-{len(built)}\n".encode())
            list(backend.api.build(fileobj=recipe, tag=tag, rm=True))
            built.append(backend.api.inspect_image(tag)["Id"])

        command = "python3 -m sandbox.agents.noop"
        (tmp_path / "bot.yaml").write_text(json.dumps({"image": tag, "command": command}))
        suite = write_suite(tmp_path, agents=["bot.yaml"])
        try:
            retag()
            # The tag moves while the suite is running.
            play(suite, "docker", workers=1, on_progress=lambda now: now.played == 1 and retag())
            assert [play(suite, "docker").played, play(suite, "docker").played] == [2, 0]
        finally:
            for image in reversed(built):
                backend.api.remove_image(image, force=True)
    runs = [open_run(tmp_path / "out" / each.path) for each in results_in(tmp_path / "out")]
    assert [run.header.agent.runs_on for run in runs] == [built[:1]] * 2 + [built[1:]] * 2
    images = [run.environment.sandboxes["agent"].image_hash for run in runs]
    assert images[0] == images[1] != images[2] == images[3]
    assert [row.runs for row in rows(tmp_path / "out")] == [2, 2]


def write_wheel(folder, name, version, needs=""):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
        kind = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        for file, text in {"METADATA": about, "WHEEL": kind, "RECORD": ""}.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file}", text)


def test_the_versions_of_all_requirements_are_part_of_an_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    (tmp_path / "bot.yaml").write_text("command: python\nrequirements: [top]")
    write_wheel(tmp_path, "top", "1", "Requires-Dist: below\n")
    found = []
    for version in ("1", "2"):
        write_wheel(tmp_path, "below", version)
        monkeypatch.setenv("FOGBOX_CACHE", str(tmp_path / f"cache-{version}"))
        found.append(pinned(load_agent(str(tmp_path / "bot.yaml"))))
        assert found[-1].program.requirements == (f"below=={version}", "top==1")
    assert found[0].hash != found[1].hash


def test_runs_can_move_to_another_disk(tmp_path):
    suite, out, disk = write_suite(tmp_path), tmp_path / "out", tmp_path / "disk"
    play(suite)
    (out / "runs").rename(disk)
    (out / "runs").symlink_to(disk)
    for name, target in {"twice": disk, "up": tmp_path, "loop": out / "loop"}.items():
        (out / name).symlink_to(target)
    assert play(write_suite(tmp_path, seeds=3)).played == 1
    assert [(row.runs, row.missing) for row in rows(out)] == [(3, 0)]
    shown = CachedRead(Folder.open(out)).results.attempts
    assert [Folder.open(out).file(each.path, "run.json").name for each in shown] == ["run.json"] * 3
    disk.rename(tmp_path / "unmounted")
    with pytest.raises(InputError, match=r"runs is a link to .*disk, which is not there"):
        play(suite)
    assert ("runs", "a link to no folder") in read_results(out).damaged


@pytest.mark.parametrize("hard", [None, 160])
def test_many_workers_fit_under_a_low_limit_on_open_files(tmp_path, hard):
    def limit():
        ceiling = hard or resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, ceiling))

    options = ["--workers", 16, "--processes", 1, "--backend", "bubblewrap", "--no-audit"]
    suite = write_suite(tmp_path, seeds=16)
    summary = fogbox_json("eval", suite, "--out", tmp_path / "out", *options, preexec_fn=limit)
    assert (summary["completed"], summary["retries"]) == (16, 0)


def test_a_home_that_is_not_known_is_one_line(tmp_path):
    done = fogbox("eval", write_suite(tmp_path), "--out", "~no-such-user/out")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "home folder" in done.stderr


def test_a_folder_of_the_release_plays_only_what_is_new(tmp_path):
    shutil.copytree(RELEASE / "results", out := tmp_path / "out")
    cells = json.loads((out / "suite.json").read_text())["cells"]
    text = [cell for cell in cells if cell["header"]["game"]["name"].startswith("text/")]
    games = [*{cell["header"]["game"]["name"] for cell in text}]
    agents = [*{cell["header"]["agent"]["name"] for cell in text}]
    seeds = text[0]["seeds"]
    assert play(write_suite(tmp_path, games=games, agents=agents, seeds=seeds)).played == 0
    found = fogbox_json("board", out, "--confirm", RELEASE / "text-board.json")
    assert found["confirmed"]
    more = play(write_suite(tmp_path, games=games, agents=agents, seeds=seeds + 1))
    assert more.played == len(text)
    (board,) = build_report(read_results(out), games=games).boards
    assert {row.runs for row in board.rows} == {seeds + 1}


def test_fogboxs_own_files_are_no_part_of_a_game(tmp_path):
    write_game(game := tmp_path / "game")
    (game / "levels.yaml").write_text("games: 3\ntracks: [oval]\nagents: 2\n# no seeds")
    build = find_game(game).info.build_hash
    (suite := game / "suite.yaml").write_text(
        "games: .\ntracks: pure-vision\nagents: noop\nseeds: 1"
    )
    assert play(suite).played == 1
    files = [f"--{kind}={game}/board.{kind}" for kind in ("html", "markdown", "csv")]
    (game / "board.json").write_text(fogbox("board", game / "out", *files, "--json").stdout)
    (game / "more.yml").write_text(suite.read_text().replace("1", "2"), encoding="utf-16")
    found = find_game(game)
    assert (found.info.build_hash, play(suite).played) == (build, 0)
    names = [path.relative_to(game).as_posix() for path in game.rglob("*") if path.is_file()]
    assert sorted(filter(found.site.find, names)) == ["index.html", "levels.yaml"]


def as_released(out, today, former):
    for path in [out / "suite.json", *out.glob("runs/*/*/run.json")]:
        path.write_text(path.read_text().replace(today, former))


def test_a_game_that_the_release_hashed_with_its_suite_goes_on(tmp_path):
    write_game(game := tmp_path / "game")
    text = "games: .\ntracks: pure-vision\nagents: noop\nseeds: "
    (suite := game / "suite.yaml").write_text(text + "1")
    play(suite)
    found = find_game(game)
    as_released(game / "out", found.info.build_hash, *found.former_builds)
    assert play(suite).played == 0
    suite.write_text(text + "2")
    assert (play(suite).played, [row.runs for row in rows(game / "out")]) == (1, [2])


async def test_the_released_model_agents_row_is_kept_but_never_continued(tmp_path, provider):  # noqa: F811
    provider.script = [call("stop")]
    agent, out = "model:openai-compatible/m", tmp_path / "out"

    async def played(seeds):
        suite = write_suite(tmp_path, agents=[agent], seeds=seeds)
        return (await asyncio.to_thread(play, suite)).played

    await played(1)
    released = open_run(RELEASE / "runs/text-model").header.agent.hash
    as_released(out, load_agent(agent).hash, released)
    assert [await played(1), await played(2)] == [0, 2]
    assert sorted(row.runs for row in rows(out)) == [1, 2]


def test_the_browser_starts_for_a_user_without_a_home():
    code = (
        "import asyncio; from harness.browser.chromium import Chromium\n"
        "async def start():\n"
        "    async with Chromium() as chromium: await chromium.new_tab((64, 64), stepped=True)\n"
        "asyncio.run(start())"
    )
    as_stranger = ["unshare", "--map-user=54321", "--map-group=54321", "env", "-u", "HOME"]
    done = subprocess.run([*as_stranger, sys.executable, "-c", code], capture_output=True)
    assert done.returncode == 0, done.stderr
