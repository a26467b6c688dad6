import pickle
import shutil
from dataclasses import replace

import pytest

from harness.agents.files import Collector
from harness.agents.load import load_agent
from harness.base.errors import InputError
from harness.core.limits import SandboxLimits
from harness.isolation import snapshot


@pytest.fixture
def folder(tmp_path):
    files = "main.py lib/util.py .env lib/.git/config game/game.yaml game/a.js runs/1/run.json"
    for name in files.split():
        path = tmp_path / "bot" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    (tmp_path / "outside.txt").write_text("private")
    bot = tmp_path / "bot"
    (bot / "to-env").symlink_to(".env")
    (bot / "to-game").symlink_to("game")
    (bot / "to-outside").symlink_to("../outside.txt")
    (bot / "hard").hardlink_to(bot / "game/a.js")
    return bot


def load(folder, text):
    (folder / "agent.yaml").write_bytes(text.encode())
    return load_agent(str(folder))


def test_a_folder_gives_no_dotfile_game_or_result_also_not_through_links(folder):
    agent = load(folder, "\ufeffcommand: python main.py\r\nfiles: ['.']\r\n")
    assert set(agent.program.files) == {"agent.yaml", "main.py", "lib/util.py"}
    assert (agent.name, agent.program.command) == ("bot", ("python", "main.py"))


@pytest.mark.parametrize(
    "name",
    [".env", "game/a.js", "runs/1", "to-env", "to-game", "to-outside", "hard", "../outside.txt"],
)
def test_naming_a_forbidden_file_is_an_error(folder, name):
    with pytest.raises(InputError, match=r"agent\.yaml:3: "):
        load(folder, f"command: python main.py\nfiles:\n  - {name}")


@pytest.mark.parametrize(
    "requirement", ["--index-url=x", "./local", "a @ file:///a.whl", "a.tar.gz"]
)
def test_a_requirement_is_only_a_name_and_a_version(folder, requirement):
    with pytest.raises(InputError, match="no option, path or URL"):
        load(folder, f"command: python main.py\nrequirements: ['{requirement}']")


def test_the_hash_follows_what_runs_and_not_its_name(folder):
    first = load(folder, "command: python main.py").hash
    assert load(folder, "name: other\ncommand: [python, main.py]").hash == first
    (folder / "main.py").write_text("changed")
    assert load(folder, "command: python main.py").hash != first


async def shown_by(backend, program, script="cat main.py; echo; stat -c %i main.py"):
    sandbox = await backend.start(replace(program, command=("sh", "-c", script)), SandboxLimits())
    try:
        return [await sandbox.read_line(100), await sandbox.read_line(100)]
    finally:
        await sandbox.destroy()


async def test_runs_share_one_copy_which_no_edit_reaches(backend, folder):
    first = load(folder, "command: python main.py")
    before = await shown_by(backend, first.program)
    (folder / "main.py").write_text("edit.py")
    assert await shown_by(backend, pickle.loads(pickle.dumps(first.program))) == before
    edited = load(folder, "command: python main.py")
    assert (before[0], (await shown_by(backend, edited.program))[0]) == (b"main.py", b"edit.py")
    (folder / "main.py").write_text("main.py")
    again = load(folder, "command: python main.py")
    assert (again.hash, again.program.files.folder) == (first.hash, first.program.files.folder)
    assert first.hash != edited.hash


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FOGBOX_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "files"


def test_a_file_that_changes_between_listing_and_copying_is_refused(folder, own_cache):
    collector = Collector(folder, ())
    collector.add("main.py")
    (folder / "main.py").write_text("edit.py")
    with pytest.raises(InputError, match=r"main\.py changed while"):
        snapshot.Snapshot(collector.files, collector.originals)
    assert list(own_cache.iterdir()) == []


def test_a_copy_that_lost_a_file_is_made_anew(folder, own_cache):
    first = load(folder, "command: python main.py")
    (first.program.files.folder.path / "main.py").unlink()
    assert load(folder, "command: python main.py").hash == first.hash


def test_old_copies_go_unless_they_are_in_use(own_cache, monkeypatch):
    monkeypatch.setattr(snapshot, "KEPT_COPIES", 1)
    in_use = snapshot.snapshot_of({"a": b"in use"}, ())
    for number in range(4):
        snapshot.snapshot_of({"a": bytes(number)}, ())
    assert (len(list(own_cache.iterdir())), dict(in_use)) == (2, {"a": b"in use"})


def test_another_machine_gets_the_contents(folder, own_cache):
    files = load(folder, "command: python main.py").program.files
    make, arguments = files.with_contents()
    shutil.rmtree(own_cache)
    assert dict(make(*arguments)) == {"main.py": b"main.py"}
