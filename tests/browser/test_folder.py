import pytest

from harness.base.errors import InputError
from harness.browser.folder import load_folder
from tests.browser.support import write_game


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"entry": "Index.html"}, "did you mean index.html"),
        ({"entry": "../index.html"}, "outside the folder"),
        ({"viewport": [1, 100]}, "viewport"),
        ({"keys": ["ArowUp"]}, "not a DOM key name"),
        ({"tools": ["clik"]}, "did you mean click"),
        ({"params": {"n": {"default": 1, "min": 2}}}, "at least 2"),
        ({"vendor": ["https://cdn.example/a.js"]}, "fogbox games vendor"),
        ({"server": {}}, "`command`"),
    ],
)
def test_a_mistake_gets_file_line_and_cause(tmp_path, spec, cause):
    with pytest.raises(InputError, match=rf"game\.yaml:1: .*{cause}"):
        load_folder(write_game(tmp_path, **spec))


def test_params_are_checked_only_where_declared(tmp_path):
    assert load_folder(write_game(tmp_path)).check_params({"any": 1}) == {"any": 1}
    params = {"size": {"default": 5, "max": 9}, "mode": {"default": "a", "choices": ["a", "b"]}}
    game = load_folder(write_game(tmp_path, params=params))
    assert game.check_params({"size": 9}) == {"size": 9, "mode": "a"}
    for wrong in ({"size": 10}, {"size": True}, {"size": 1.5}, {"mode": "c"}, {"sise": 1}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            game.check_params(wrong)


def test_results_within_the_folder_are_no_part_of_the_game(tmp_path):
    before = load_folder(write_game(tmp_path, files={"sprites/run.json": "{}"})).info.build_hash
    results = "runs/1/run.json runs/1/truth.jsonl runs/1/frames/a.png a/audit.json a/report.txt"
    for name in results.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("the seed")
    game = load_folder(tmp_path)
    assert game.info.build_hash == before
    assert [name for name in results.split() if game.site.find(name)] == []
    assert game.site.find("sprites/run.json")


def test_the_build_hash_follows_content_not_place(tmp_path):
    def build(name, *body, **changes):
        return load_folder(write_game(tmp_path / name, *body, **changes)).info.build_hash

    assert build("a") == build("b é #1", files={".git/HEAD": "x"})
    others = {build("c", "<p>"), build("d", adapter="({})"), build("e", goal="Win."), build("a")}
    assert len(others) == 4
