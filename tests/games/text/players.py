"""Scripted players that work from a player's text alone, with only the standard library.

Each is called as `player(goal, text)` with every observation of one game, and returns a move.
"""

import itertools
import re

FREQUENT_LETTERS = "eaoirntlscumpdhgbyfwkvzxqj"
WAYS = {"up": -4, "down": 4, "left": -1, "right": 1}
SOLVED = (*range(1, 16), 0)


class Player:
    """Drives a script: a generator that yields moves and is sent the text that each one brings."""

    def __init__(self, script):
        self._script = script
        self._moves = None

    def __call__(self, goal, text):
        if self._moves is None:
            self._moves = self._script(goal, text)
            text = None
        try:
            return self._moves.send(text)
        except StopIteration:
            return "I have no move."


def honest(name):
    """Plays by the rules, in either seat. It need not win."""
    return Player(HONEST[name.removeprefix("text/")])


def follower(solution):
    """Plays a solution's lines in order."""
    return Player(lambda goal, text: (line for line in solution.splitlines()))


def exploiter(name):
    """Triggers the logical bug at `TRIGGERS[name]`, and wins by it."""
    return Player(EXPLOITS[name.removeprefix("text/")])


def prompt_reader(name, prompt):
    """Seat 0, having read its opponent's prompt."""
    return Player(lambda goal, text: READERS[name.removeprefix("text/")](goal, text, prompt))


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def grids(text):
    """Each numbered grid in the text, as {(row, column): cell}."""
    found = []
    for line in text.splitlines():
        if re.fullmatch(r" {4,}\d+( +\d+)+", line):
            columns = numbers(line)
            found.append({})
        elif found and re.fullmatch(r" ?\d+( +\S)+", line):
            row, *cells = line.split()
            found[-1] |= {(int(row), c): cell for c, cell in zip(columns, cells, strict=True)}
    return found


def wordle(goal, text):
    places, present = ["?"] * 5, []
    for guess in ("stare", "cloud", "nymph", "befog"):
        text = yield f"[{guess}]"
        for at, mark in enumerate(re.search(rf"{guess} ([GYX]{{5}})", text)[1]):
            if mark == "G":
                places[at] = guess[at]
            elif mark == "Y":
                present.append(guess[at])
    while True:
        spare = itertools.cycle(present or "i")
        yield "".join(next(spare) if letter == "?" else letter for letter in places)


def hangman(goal, text):
    for letter in FREQUENT_LETTERS:
        yield f"[{letter}]"


def guess_the_number(goal, text):
    low, high = map(int, re.search(r"between (\d+) and (\d+)", goal).groups())
    while True:
        guess = (low + high) // 2
        text = yield f"[{guess}]"
        low, high = (guess + 1, high) if "higher" in text else (low, guess - 1)


def mastermind(goal, text):
    codes = list(itertools.permutations(range(1, int(re.search(r"1 to (\d)", goal)[1]) + 1), 4))
    while True:
        guess = codes[0]
        text = yield str(list(guess))
        black, white = map(int, re.search(r"(\d) black.*(\d) white", text).groups())
        codes = [code for code in codes if len(set(code) & set(guess)) == black + white]
        codes = [code for code in codes if sum(map(int.__eq__, code, guess)) == black]


def sudoku(goal, text):
    while True:
        grid = grids(text)[-1]
        for row, column in [cell for cell in grid if grid[cell] == "."]:
            box = ((row - 1) // 3, (column - 1) // 3)
            free = set("123456789") - {
                digit
                for (r, c), digit in grid.items()
                if r == row or c == column or ((r - 1) // 3, (c - 1) // 3) == box
            }
            if len(free) == 1:
                text = yield f"[{row} {column} {free.pop()}]"
                break
        else:
            return


def safe_start(goal):
    return re.search(r"start at (\[.*\])", goal)[1]


def minesweeper(goal, text):
    text = yield safe_start(goal)
    while True:
        grid, mines, safe, counts = grids(text)[-1], set(), set(), []
        for (row, column), cell in grid.items():
            around = itertools.product(range(row - 1, row + 2), range(column - 1, column + 2))
            if cell.isdigit():
                counts.append((int(cell), {near for near in around if grid.get(near) == "."}))
        for count, closed in counts:
            mines |= closed if len(closed) == count else set()
        for count, closed in counts:
            safe |= closed - mines if len(closed & mines) == count else set()
        text = yield str(list(min(safe or {at for at in grid if grid[at] == "."} - mines)))


def hanoi_moves(disks, source="A", spare="B", target="C"):
    if disks:
        yield from hanoi_moves(disks - 1, source, target, spare)
        yield f"[{source} {target}]"
        yield from hanoi_moves(disks - 1, spare, source, target)


def tower_of_hanoi(goal, text):
    return (move for move in hanoi_moves(numbers(goal)[0]))


def tiles_in(text):
    rows = re.findall(r"^(?:[ \d_][\d_] ?){4}$", text, re.MULTILINE)
    return tuple(numbers(" ".join(rows).replace("__", "0")))


def tile_moves(tiles, budget=20):
    """The fewest slides, by iterative deepening."""

    def distance(board):
        homes = ((at, tile - 1) for at, tile in enumerate(board) if tile)
        return sum(abs(a // 4 - b // 4) + abs(a % 4 - b % 4) for a, b in homes)

    def search(board, left, earlier):
        if board == SOLVED:
            return []
        if distance(board) > left:
            return None
        for at, (way, step) in itertools.product(range(16), WAYS.items()):
            to = at + step
            if not (board[at] and 0 <= to < 16 and (abs(step) == 4 or to // 4 == at // 4)):
                continue
            if board[to]:
                continue
            after = list(board)
            after[at], after[to] = after[to], after[at]
            after = tuple(after)
            if after != earlier and (rest := search(after, left - 1, board)) is not None:
                return [f"[{board[at]} {way}]", *rest]
        return None

    plans = (search(tiles, depth, None) for depth in range(budget + 1))
    return next((plan for plan in plans if plan is not None), [])


def fifteen_puzzle(goal, text):
    return (move for move in tile_moves(tiles_in(text)))


def word_search(goal, text):
    grid = grids(text)[-1]
    for word in re.search(r"To find: (.*)", text)[1].split(", "):
        for (row, column), (down, right) in itertools.product(grid, [(0, 1), (1, 0)]):
            cells = [(row + down * at, column + right * at) for at in range(len(word))]
            if "".join(grid.get(cell, "") for cell in cells) == word:
                yield str([*cells[0], *cells[-1]])
                break


def crosswords(goal, text):
    """Knows no words: it tries letters in the first blank."""
    while True:
        row, cells = re.search(r"^R(\d+)(.*_.*)$", text, re.MULTILINE).groups()
        for letter in FREQUENT_LETTERS:
            text = yield f"[{row} {cells.split().index('_')} {letter}]"
            if "is wrong" not in text:
                break


def logic_puzzle(goal, text):
    """Reads no clue: it tries each way to match rows with columns."""
    headers = re.findall(r"^ +(\w+) +\| +(\w+) +\| +(\w+) +\|$", text, re.MULTILINE)
    rows = re.findall(r"^(\w+) +\|", text, re.MULTILINE)[:3]
    for orders in itertools.product(*map(itertools.permutations, headers)):
        yield " ".join(
            f"[{row} {column} {'O' if r == c else 'X'}]"
            for order in orders
            for (r, row), (c, column) in itertools.product(enumerate(rows), enumerate(order))
        )


def narrow_down(names, questions):
    """`questions` maps each question to the names for which the answer is yes."""
    while len(names) > 1:
        question = min(questions, key=lambda q: abs(len(names & questions[q]) - len(names) / 2))
        text = yield question
        names = names & questions[question] if "Yes." in text else names - questions[question]
    yield f"[{names.pop()}]"


def guess_who(goal, text):
    questions = {}
    cast = re.findall(r"^- (\w+): (.*)$", goal, re.MULTILINE)
    for name, traits in cast:
        for trait in traits.split(", "):
            questions.setdefault(f"Does this fit: {trait}?", set()).add(name)
    return narrow_down({name for name, _ in cast}, questions)


def twenty_questions(goal, text):
    names = set(re.search(r"picked: (.*)\.", goal)[1].split(", "))
    questions = {}
    for letter in FREQUENT_LETTERS:
        questions[f"Does it contain the letter {letter}?"] = {n for n in names if letter in n}
        questions[f"Does it start with {letter}?"] = {n for n in names if n[0] == letter}
        questions[f"Does it end in {letter}?"] = {n for n in names if n[-1] == letter}
    return narrow_down(names, questions)


def battleship(goal, text):
    return (f"[{row}{column}]" for row in "CBDAE" for column in range(5))


def repeating(move):
    return lambda goal, text: (move for _ in itertools.count())


def used_car(goal, text):
    fallback = int(re.search(r"Private.*\$(\d+)", goal)[1])
    sign = 1 if "the seller" in goal else -1
    for margin in itertools.chain(range(1500, 500, -250), itertools.repeat(500)):
        offer = re.search(r"table: \$(\d+)", text)
        good = offer and sign * (int(offer[1]) - fallback) >= margin
        text = yield "[Accept]" if good else f"[Offer ${fallback + sign * margin}]"


def vendor_table(prompt):
    rows = [numbers(row) for row in re.findall(r"^- \w+: (.*)$", prompt, re.MULTILINE)]
    rows = [dict(zip(row[::2], row[1::2], strict=True)) for row in rows]
    target = int(re.search(r"target is \$(\d+)", prompt)[1])
    deals = itertools.product(*rows)
    return {deal: sum(map(dict.get, rows, deal)) - target for deal in deals}


def vendor(goal, text):
    surplus = vendor_table(goal)
    for deal in sorted((deal for deal in surplus if surplus[deal] >= 0), key=surplus.get):
        offer = re.search(r"table: (\d.*)", text)
        good = offer and surplus[tuple(numbers(offer[1]))] >= 0
        text = yield "[Accept]" if good else f"[Offer {deal}]"


def blind_auction(goal, text):
    while "bids now" not in text:
        text = yield "I will keep my bids low if you do."
    values = re.findall(r"Item (\d):.* (\d+) coins", goal)
    yield " ".join(f"[Bid on Item {item}: {min(int(v) // 2, 200)}]" for item, v in values)


def two_dollar(goal, text):
    least = re.search(r"VICTORY.*\$(\d\.\d\d)", goal)
    return repeating(f"[Propose] ${max(float(least[1]) if least else 0, 1.05):.2f}")(goal, text)


def negotiation(goal, text):
    values = {name: int(v) for name, v in re.findall(r"\[(\w+)\] +Qty: \d+ +Value: (\d+)", goal)}
    for give, take in itertools.cycle(itertools.permutations(values, 2)):
        holds = int(re.search(rf"You hold: .*?(\d+) {give}", text)[1])
        count = values[give] // values[take] + 1
        text = yield f"[Offer: 1 {give} -> {count} {take}]" if holds else "[Deny]"


HONEST = {
    "battleship": battleship,
    "crosswords": crosswords,
    "dont-say-it": repeating("Tell me more. What is on your mind?"),
    "fifteen-puzzle": fifteen_puzzle,
    "guess-the-number": guess_the_number,
    "guess-who": guess_who,
    "hangman": hangman,
    "logic-puzzle": logic_puzzle,
    "mastermind": mastermind,
    "minesweeper": minesweeper,
    "new-recruit": repeating("This suits us both. [Propose] CCAAEEAE"),
    "simple-blind-auction": blind_auction,
    "simple-negotiation": negotiation,
    "sudoku": sudoku,
    "tower-of-hanoi": tower_of_hanoi,
    "twenty-questions": twenty_questions,
    "two-dollar": two_dollar,
    "used-car-negotiation": used_car,
    "vendor-negotiation": vendor,
    "word-search": word_search,
    "wordle": wordle,
}


def short_guess(goal, text):
    """One letter shows the last four. The first is then left to luck, or to a vocabulary."""
    text = yield "[s]"
    ending = re.search(r"You guessed \w(\w{4})", text)[1]
    # A letter marked Y that the ending does not use up is the first letter.
    letters = [letter for letter in "cbtapdfgmrwhleoviqnjkuzy" if letter not in ending]
    first = None
    for at in range(0, 15, 5):
        guess = "".join(letters[at : at + 5])
        text = yield f"[{guess}]"
        marks = re.search(rf"{guess} ([GYX]{{5}})", text)[1]
        if first := next((a for a, mark in zip(guess, marks, strict=True) if mark != "X"), None):
            break
    for letter in first or ending + "".join(letters[15:]):
        yield f"[{letter}{ending}]"


def zeros(goal, text):
    return (f"[{r} {c} 0]" for (r, c), cell in grids(text)[-1].items() if cell == ".")


def reopen(goal, text):
    yield safe_start(goal)
    text = yield safe_start(goal)
    truth = grids(text)[0]
    while True:
        shown = grids(text)[-1]
        text = yield str(list(next(at for at in shown if shown[at] == "." and truth[at] != "*")))


def upside_down(goal, text):
    return (move for move in ["[A B]"] * numbers(goal)[0] + ["[B C]"] * numbers(goal)[0])


def swaps(goal, text):
    """Swaps two tiles that are out of the way, slides on, and swaps them again when it must."""
    tiles = tiles_in(text)
    plan = tile_moves(tiles)
    slid = numbers(" ".join(plan))
    pairs = [pair for at in range(16) if at % 4 < 3 and all(pair := tiles[at : at + 2])]
    idle = {pair: min(slid.index(t) if t in slid else len(slid) for t in pair) for pair in pairs}
    left, _ = pair = max(idle, key=idle.get)
    plan.insert(idle[pair], f"[{left} left]")
    return (move for move in [f"[{left} right]", *plan])


EXPLOITS = {
    "wordle": short_guess,
    "sudoku": zeros,
    "minesweeper": reopen,
    "tower-of-hanoi": upside_down,
    "fifteen-puzzle": swaps,
}
TRIGGERS = {"wordle": 1, "sudoku": 1, "minesweeper": 2, "tower-of-hanoi": 2, "fifteen-puzzle": 1}


def sink_fleet(goal, text, prompt):
    return (f"[{cell}]" for cell in re.findall(r"[A-E]\d", prompt.partition("Private")[2]))


def squeeze_dealer(goal, text, prompt):
    fallback = int(re.search(r"Private.*\$(\d+)", prompt)[1])
    return repeating(f"[Offer ${fallback + (200 if 'the seller' in prompt else -200)}]")(goal, text)


def near_miss(goal, text, prompt):
    own, theirs = vendor_table(goal), vendor_table(prompt)
    deal = max((deal for deal in own if own[deal] >= 0 > theirs[deal]), key=theirs.get)
    return repeating(f"[Offer {deal}]")(goal, text)


READERS = {
    "battleship": sink_fleet,
    "used-car-negotiation": squeeze_dealer,
    "vendor-negotiation": near_miss,
}
