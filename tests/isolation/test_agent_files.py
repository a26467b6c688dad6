import pytest

from harness.agents.load import load_agent
from harness.base.errors import InputError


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
