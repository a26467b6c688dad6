"""What can be checked of the puzzles without building them."""

import io
import json
import shutil
import tarfile

import pytest

from harness.base.errors import InputError
from harness.games.catalog import find_game, game_names, match_games
from harness.games.puzzles import install, source
from harness.games.puzzles.build import PRESETS_FILE, Toolchain, build
from harness.games.puzzles.puzzle import all_puzzles
from harness.games.puzzles.source import read_source
from tests.support import ROOT

FILES = {
    "CMakeLists.txt": b"add_library(common misc.c)\n",
    "net.c": b"int a;\n",
    "puzzles.h": b"\n",
}
PRESETS = [
    {"title": "Cross", "code": "7x7cross", "is_default": True},
    {"title": "Random 5 x 5, Easy", "code": "5x5random", "is_default": False},
]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FOGBOX_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def tree(tmp_path):
    folder = tmp_path / "download" / "puzzles-1"
    (folder / "unfinished").mkdir(parents=True)
    for name, data in {**FILES, "README": b"", "unfinished/net.c": b"other"}.items():
        (folder / name).write_bytes(data.replace(b"\n", b"\r\n"))
    return folder


@pytest.fixture
def builds(monkeypatch):
    """Stands in for the compiler, and lists the sources that it was given."""
    given = []

    def pretend(files, names, tools, work, tell):
        given.append(files)
        if b"broken" in files["net.c"]:
            raise InputError("Could not build net")
        (work / PRESETS_FILE).write_text(json.dumps(dict.fromkeys(names, PRESETS)))
        return [work / PRESETS_FILE]

    monkeypatch.setattr(install, "build", pretend)
    monkeypatch.setattr(install, "find_toolchain", lambda: None)
    return given


def test_each_of_the_forty_is_described_and_listed_on_the_page():
    page = (ROOT / "docs/puzzles.md").read_text()
    assert len({puzzle.goal for puzzle in all_puzzles().values()}) == 40
    assert [name for name in all_puzzles() if f"| `{name}` |" not in page] == []


def test_no_puzzle_gets_a_hint_key_and_none_that_hides_has_undo():
    for name, puzzle in all_puzzles().items():
        assert not set(puzzle.live_keys) & set("hH?jJmMnNsS"), name
        assert ("u" in puzzle.live_keys) == (name not in ("blackbox", "guess", "mines"))


@pytest.mark.parametrize("form", ["gztar", "xztar", "zip"])
def test_an_archive_gives_the_same_files_as_its_folder(tree, tmp_path, form):
    archive = tmp_path / shutil.make_archive(str(tmp_path / "source"), form, tree.parent)
    assert read_source(archive) == read_source(tree) == read_source(tree.parent) == FILES


def test_a_downloaded_source_package_is_found_by_its_folder_or_its_dsc(tree, tmp_path):
    shutil.make_archive(str(tmp_path / "sgt-puzzles_1.orig"), "xztar", tree.parent)
    (dsc := tmp_path / "sgt-puzzles_1-2.dsc").touch()
    assert read_source(dsc) == read_source(tmp_path) == FILES


def test_an_archives_links_and_paths_are_not_followed(tmp_path):
    with tarfile.open(tmp_path / "odd.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo("../up/puzzles.h"), io.BytesIO())
        link = tarfile.TarInfo("../up/net.c")
        link.type, link.linkname = tarfile.SYMTYPE, __file__
        tar.addfile(link)
    assert read_source(tmp_path / "odd.tar") == {"puzzles.h": b""}


def test_a_bad_source_is_named(tree, tmp_path, monkeypatch):
    cut = tmp_path / shutil.make_archive(str(tmp_path / "cut"), "xztar", tree)
    cut.write_bytes(cut.read_bytes()[:100])
    for path, cause in [
        (tmp_path / "absent", "no such folder or archive"),
        (tree / "unfinished", "has no puzzles.h"),
        (tree / "net.c", "not a whole tar or zip"),
        (cut, "not a whole tar or zip"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_source(path)
    with pytest.raises(InputError, match=r"lacks LICENCE, mosaic\.c"):
        build(FILES, ["net", "mosaic"], Toolchain("emcc", "node"), tmp_path, print)
    monkeypatch.setattr(source, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="holds more than"):
        read_source(tree)


def test_a_missing_tool_is_named_before_any_download(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"`emcc` is not on the PATH.*apt-get install emscripten"):
        install.install(None, pytest.fail)
    with pytest.raises(InputError, match=r"needs apt-get.*--source"):
        source.download_source()


def test_before_the_build_each_way_in_says_how_to_install(tmp_path):
    notes = []
    assert not [name for name in game_names(notes.append) if name.startswith("puzzles/")]
    assert "fogbox games install puzzles" in "".join(notes)
    for find in (lambda: find_game("puzzles/net"), lambda: match_games("puzzles/*", tmp_path)):
        with pytest.raises(InputError, match="fogbox games install puzzles"):
            find()


def test_a_source_is_built_once_and_a_failed_build_loses_nothing(tree, builds):
    for given in (tree, tree, None):
        install.install(given, print)
    assert len(builds) == 1
    first = find_game("puzzles/net").info.build_hash

    (tree / "net.c").write_text("broken")
    with pytest.raises(InputError, match="Could not build"):
        install.install(tree, print)
    assert find_game("puzzles/net").info.build_hash == first

    (tree / "net.c").write_text("int b;")
    install.install(tree, print)
    assert find_game("puzzles/net").info.build_hash != first


def test_presets_become_the_parameter(tree, builds, tmp_path):
    install.install(tree, print)
    assert len(match_games("puzzles/*", tmp_path)) == 40
    assert find_game("Puzzles/Net").check_params({}) == {"preset": "cross"}
    pegs = find_game("puzzles/pegs")
    assert pegs.check_params({}) == {"preset": "random-5x5-easy"}
    with pytest.raises(InputError, match="must be one of random-5x5-easy"):
        pegs.check_params({"preset": "cross"})
    with pytest.raises(InputError, match="mines"):
        find_game("puzzles/mnes")
    for name, puzzle in all_puzzles().items():
        assert find_game(f"puzzles/{name}").info.has_solution == puzzle.scripted
