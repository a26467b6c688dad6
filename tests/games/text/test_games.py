import json
import random
import re

import pytest

from harness.base.errors import InputError
from harness.games.text.catalog import load, names
from harness.seeds import Seeds
from tests.games.text.players import follower, honest
from tests.games.text.tables import DUELS, PUZZLES, deal, play, play_out
from tests.support import fogbox_json

JUNK = [
    *["", "[", "[]", "?", "\x00\ud800", "[-1 -1]", "[٣ ٣]", "[²]", "[99 99 9]", "[Accept]", "or"],
    *["[" * 4000, "9" * 4000, "x" * 10**6, "[Offer " + "." * 3000, "[Propose] $" + "9" * 400],
    *["[Offer: 0 Ore -> 1 Ore]", "[Offer]", "[Bid 9: 5]", "a " * 1999, "[Reject]", "[Pass]"],
]


def test_the_catalog_holds_the_papers_games():
    assert (len(PUZZLES), len(DUELS)) == (13, 8)
    assert len({load(name).info.build_hash for name in names()}) == 21
    with pytest.raises(InputError, match="did you mean wordle"):
        load("wordel")


@pytest.mark.parametrize("params", [{"difficulty": 6}, {"difficulty": True}, {"dificulty": 1}])
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match="difficulty"):
        load("wordle").check_params(params)


@pytest.mark.parametrize("name", names())
def test_honest_play_is_legal_and_ends_within_the_score_range(name):
    low, high = load(name).info.score_range
    for root in range(8):
        match = deal(name, root)
        assert not re.search("Invalid|forfeit", "".join(play_out(match, honest(name))))
        assert low <= match.status().score <= high


@pytest.mark.parametrize("name", names())
def test_every_parameter_works_at_its_bounds(name):
    game = load(name)
    for key, param in game._rules.params.items():
        for value in (param.low, param.high):
            assert game.deal(Seeds.from_root(1), {key: value}).turn == 0


@pytest.mark.parametrize("name", PUZZLES)
@pytest.mark.parametrize("opening", [0, 2])
def test_the_solution_wins_from_the_present_state(name, opening):
    wins = 0
    for root in range(10):
        match, player = deal(name, root), honest(name)
        for _ in range(opening):
            if not match.over:
                match.play(0, player(match.prompt(), match.read()))
        if match.over:
            continue
        solution = match.solution()
        assert len(solution.text) < 1000
        for move in solution.moves:
            assert match.follows_solution(move)
            play(match, move)
        assert match.status().success and match.status().score == 1
        wins += 1
    assert wins


@pytest.mark.parametrize("name", ["wordle", "tower-of-hanoi", "fifteen-puzzle"])
@pytest.mark.parametrize("difficulty", range(1, 6))
def test_each_step_of_a_ladder_can_be_won(name, difficulty):
    match = deal(name, difficulty=difficulty)
    play_out(match, follower(match.solution().text))
    assert match.status().success


def test_a_move_off_the_solution_does_not_follow_it():
    assert not deal("wordle").follows_solution("[zzzzz]")
    assert not deal("tower-of-hanoi").follows_solution("[A B]")
    assert not deal("sudoku").follows_solution("hello")
    assert deal("tower-of-hanoi", turns=30).solution() is None


@pytest.mark.parametrize("name", names())
def test_twins_read_alike_while_as_much_is_revealed(name):
    for root in range(15):
        seeds = Seeds.from_root(root)
        first, twin = (load(name).deal(Seeds(seeds.seed, s), {}) for s in (seeds.secret, "0" * 32))
        assert first.prompt() == twin.prompt()
        assert first.hidden_state().revealed == twin.hidden_state().revealed
        player = honest(name)
        while first.hidden_state().revealed == twin.hidden_state().revealed:
            text = first.read()
            assert text == twin.read()
            if first.over:
                break
            move = player(first.prompt(), text)
            first.play(0, move)
            twin.play(0, move)


@pytest.mark.parametrize("name", names())
def test_no_move_crashes_a_game(name, capsys):
    for move in JUNK:
        match = deal(name)
        play(match, honest(name)(match.prompt(), match.read()))
        for _ in range(3):
            match.play(0, move)
            assert match.read().encode()
        assert json.dumps([match.hidden_state().truth, match.hidden_state().revealed])
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("move", ["a c", "[A, C]", "A -> C", "move A to C.", "So: **[a c]**", "AC"])
def test_a_move_is_read_however_it_is_written(move):
    assert "from A to C" in play(deal("tower-of-hanoi"), move)


def test_a_second_invalid_move_in_a_row_loses():
    match = deal("wordle")
    assert "Turns left: 4" in play(match, "abc", "crane", "abc")
    assert "you lose" in play(match, "abc")


def test_interleaved_games_repeat_and_leave_the_global_generator_alone():
    before = random.getstate()
    alone = play_out(deal("mastermind"), honest("mastermind"))
    match = deal("mastermind")
    play_out(deal("two-dollar"), honest("two-dollar"))
    assert play_out(match, honest("mastermind")) == alone
    assert random.getstate() == before


@pytest.mark.parametrize("name", ["wordle", "hangman", "guess-the-number"])
def test_a_loss_does_not_name_the_secret(name):
    match = deal(name, **({"lives": 1} if name == "hangman" else {"turns": 1}))
    (secret,) = match.hidden_state().truth.values()
    text = play(match, "50" if name == "guess-the-number" else "zzzzz")
    assert "you lose" in text and str(secret) not in text


def test_no_probe_is_free():
    match = deal("minesweeper")
    assert "you lose" in play(match, str(match.hidden_state().truth["mines"][0]))
    assert "Lives left: 5" in play(deal("hangman"), "[elephants]")
    right = deal("sudoku").solution().moves[0]
    wrong = f"{right[:-2]}{int(right[-2]) % 9 + 1}]"
    blurred = (re.sub(r"\d", "#", play(deal("sudoku"), move)) for move in (right, wrong))
    assert len(set(blurred)) == 1
    match = deal("crosswords")
    row, column = re.findall(r"\d+", match.solution().text)[:2]
    assert "Turns left: 29" in play(match, f"[{row} {column} q] [{row} {column} j]")


def test_a_guess_that_only_contains_the_answer_does_not_win():
    match = deal("twenty-questions")
    play(match, "[" + " ".join(match.rules.things) + "]")
    assert not match.status().success


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is it alive?", "Yes."),
        ("Let me think. Is it man-made?", "No."),
        ("Is it a fish or a bird?", "Yes."),
        ("is it a bird and can it fly", "No."),
        ("Is it not an animal?", "No."),
        ("Is it a penguin?", "Yes."),
        ("Does it start with the letter P?", "Yes."),
        ("Is it purple?", "Invalid"),
    ],
)
def test_the_question_master_answers_by_rule(question, answer):
    match = deal("twenty-questions")
    match.rules.secret = "penguin"
    assert play(match, question).startswith(answer)


def test_other_textarena_games_run_by_id_and_keep_numpy_apart():
    import numpy as np

    before = np.random.get_state()[1].tolist()
    texts = [play(deal("sokoban-v0"), "up") for _ in range(2)]
    assert texts[0] == texts[1] and "#" in texts[0]
    assert np.random.get_state()[1].tolist() == before
    match = deal("TicTacToe-v0", scripted=False)
    assert "you win" in play(match, "0", "3", "1", "4", "2")
    with pytest.raises(InputError, match="no scripted opponent"):
        load("TicTacToe-v0").table()
    with pytest.raises(InputError, match="download"):
        load("Wordle-v0")


def test_a_user_runs_a_text_game(tmp_path):
    agent = tmp_path / "agent" / "halve.py"
    agent.parent.mkdir()
    agent.write_text(
        "from sandbox.sdk import games\n"
        "for game in games():\n"
        "    low, high = 1, 50\n"
        "    while not game.over:\n"
        "        guess = (low + high) // 2\n"
        "        game.call('play', move=str(guess))\n"
        "        low, high = (guess + 1, high) if 'higher' in game.text else (low, guess - 1)\n"
    )
    options = ["--track", "pure-vision", "--backend", "bubblewrap", "--out", tmp_path / "runs"]
    result = fogbox_json("run", "text/guess-the-number", "--agent", agent, *options)
    assert (result["status"], result["success"], result["score"]) == ("completed", True, 1)
