"""Four of TextArena's two-player games, each with a scripted opponent."""
# ruff: noqa: SIM905

import re
from abc import abstractmethod
from random import Random
from typing import Any, ClassVar

from harness.games.text.arena.adapter import Arena
from harness.games.text.bargaining import Utterance, aspiration, read_decision, read_message
from harness.games.text.moves import (
    NUMBER,
    InvalidMove,
    Syntax,
    one_line,
    tokens,
    without_thousands,
)
from harness.games.text.rules import Deal, Param, TwoPlayerRules


class ArenaTwoPlayerRules(TwoPlayerRules):
    """A TextArena game for two, dealt from the visible seed. What seat 1 alone knows is redealt."""

    needs_textarena = True
    env_id: ClassVar[str]
    amendment: ClassVar[str] = ""

    def __init__(self, deal: Deal, **settings: Any) -> None:
        super().__init__(deal)
        self.arena = Arena(self.env_id, deal.visible, self.news, **settings)
        self.env = self.arena.env
        self.game = self.arena.state.game_state
        self.forgiven = self.arena.forgiven
        self.turns = deal.params.get("turns", 0)
        self.played: list[str] = []

    @abstractmethod
    def translate(self, text: str) -> str:
        """The move in the one form that the environment reads."""

    def prompt(self, seat: int) -> str:
        return f"{self.arena.prompts[seat]}\n{self.amendment}".strip()

    def view(self, seat: int) -> str:
        if self.outcome or not self.turns:
            return ""
        return f"Turns left: {self.turns - len(self.played)}"

    def play(self, text: str) -> None:
        action, state = self.translate(text), self.arena.state
        self.arena.step(action)
        self.played.append(action)
        self.turn = state.current_player_id
        if state.done:
            self.finish(next((seat for seat in (0, 1) if state.rewards[seat] == 1), None))

    def revealed(self, seat: int) -> Any:
        return self.played[1 - seat :: 2]


def _answer(message: Utterance) -> str:
    if not message.accepts and not message.rejects:
        raise InvalidMove("Make a proposal, or [Accept] or [Reject] the one on the table.")
    return "[Accept]" if message.accepts else "[Reject]"


class NewRecruit(ArenaTwoPlayerRules):
    summary = "Settle the eight terms of a job, each with private points."
    env_id = "NewRecruit-v0"
    params: ClassVar = {"turns": Param(10, 2, 100)}
    amendment = "The player whom the deal gives more points wins."

    def __init__(self, deal: Deal) -> None:
        # TextArena tests its limit before it counts the move.
        super().__init__(deal, max_turns=deal.params["turns"] - 1)

    def prompt(self, seat: int) -> str:
        return super().prompt(seat).replace(f"after {self.turns - 1} ", f"after {self.turns} ")

    def translate(self, text: str) -> str:
        message = read_decision(text)
        if message.offer is None:
            if not self.game["current_proposal"]:
                raise InvalidMove("There is no proposal on the table: make one.")
            return f"{message.talk} {_answer(message)}".strip()
        letters = re.match(r"[a-e](?: ?[a-e]){7}\b", tokens(message.offer))
        if not letters:
            raise InvalidMove("Propose eight letters from A to E, like [Propose] CCAACCCC.")
        return f"{message.talk} [Propose] {letters[0].replace(' ', '').upper()}".strip()

    def scripted_move(self, chance: Random) -> str:
        own = self.game["player_preferences"][self.turn]
        points = [list(choices.values()) for choices in own.values()]
        best, worst = sum(map(max, points)), sum(map(min, points))
        wanted = aspiration(best, (best + worst) / 2, len(self.played), self.turns)
        if proposal := self.game["current_proposal"]:
            offered = sum(own[issue][choice] for issue, choice in proposal["choices"].items())
            if offered >= wanted:
                return "[Accept]"
        picks, spare = [row.index(max(row)) for row in points], best - wanted
        for issue in chance.sample(range(len(points)), len(points)):
            pick = chance.randrange(5)
            if (loss := max(points[issue]) - points[issue][pick]) <= spare:
                picks[issue], spare = pick, spare - loss
        return "[Propose] " + "".join("ABCDE"[pick] for pick in picks)

    def truth(self) -> Any:
        tables = self.game["player_preferences"].values()
        return [{issue: dict(points) for issue, points in table.items()} for table in tables]


class SimpleBlindAuction(ArenaTwoPlayerRules):
    summary = "Talk, then place sealed bids on five items that you each value differently."
    env_id = "SimpleBlindAuction-v0"
    params: ClassVar = {"rounds": Param(3, 1, 20)}
    amendment = "Every bid is paid, whether it wins or not. To bid on nothing, send [Pass]."
    _bid = Syntax(
        f"(?:bid )?(?:on )?(?:item )?{NUMBER} {NUMBER}(?: coins)?", "[Bid on Item 0: 250]"
    )

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, conversation_rounds=deal.params["rounds"])
        self.talk_turns = 2 * deal.params["rounds"]
        self.values = self.game["player_item_values"]
        for item, base in enumerate(self.game["base_item_values"]):
            self.values[1][item] = deal.hidden.randint(base - base // 5, base + base // 5)
        self.arena.prompts[1] = self.env._prompt(1, self.game)

    def view(self, seat: int) -> str:
        if self.outcome:
            return ""
        left = self.talk_turns - len(self.played)
        return f"Messages left before the bidding: {left}" if left > 0 else "Send your bids now."

    def translate(self, text: str) -> str:
        if self.game["phase"] == "conversation":
            return one_line(text)
        text = without_thousands(text)
        if not self._bid.find(text) and re.search(r"\[pass\]|^pass\W?$", text, re.IGNORECASE):
            return "[Pass]"
        found = self._bid.find(text) or self._bid.several(text.replace(",", ";"))
        bids = {int(item): int(amount) for item, amount in found}
        if len(bids) < len(found) or not bids.keys() <= self.values[0].keys():
            raise InvalidMove(f"Bid once at most on each item, 0 to {len(self.values[0]) - 1}.")
        if sum(bids.values()) > self.env.starting_capital:
            raise InvalidMove(f"Your bids come to more than {self.env.starting_capital} coins.")
        return " ".join(f"[Bid {item}: {amount}]" for item, amount in bids.items() if amount)

    def scripted_move(self, chance: Random) -> str:
        values = self.values[self.turn]
        if self.game["phase"] == "conversation":
            return f"I have my eye on item {chance.choice(list(values))}. Leave it to me."
        scale = min(1, self.env.starting_capital / (0.7 * sum(values.values())))
        bids = {
            item: int(worth * scale * chance.uniform(0.2, 0.7)) for item, worth in values.items()
        }
        return " ".join(f"[Bid {item}: {amount}]" for item, amount in bids.items())

    def truth(self) -> Any:
        return {"values": [list(self.values[seat].values()) for seat in (0, 1)]}

    def revealed(self, seat: int) -> Any:
        return self.played[1 - seat : self.talk_turns : 2]  # bids are sealed


class SimpleNegotiation(ArenaTwoPlayerRules):
    summary = "Trade five resources that you each value differently."
    env_id = "SimpleNegotiation-v0"
    params: ClassVar = {"turns": Param(10, 2, 100)}
    amendment = "An offer stands for one turn. The player whose total value gains more wins."

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, max_turns=deal.params["turns"])
        self.arena.state.max_turns -= 1  # it tests the limit before it counts the move
        other = Arena(self.env_id, deal.hidden, [[], []], max_turns=self.turns)
        for key in ("player_resources", "player_values", "inventory_value"):
            self.game[key][1] = other.state.game_state[key][1]
        self.arena.prompts[1] = other.prompts[1]
        self.stocks = self.game["player_resources"]

    def view(self, seat: int) -> str:
        stock = ", ".join(f"{count} {name}" for name, count in self.stocks[seat].items())
        return f"You hold: {stock}\n{super().view(seat)}".strip()

    def translate(self, text: str) -> str:
        """The move, checked whole first: TextArena would carry out the valid half of one."""
        message, offer = read_message(text), self.game["current_offer"]
        stock, parts = dict(self.stocks[self.turn]), [message.talk]
        if message.accepts:
            if not offer:
                raise InvalidMove("There is no offer to accept.")
            for name, count in offer["requested_resources"].items():
                stock[name] -= count
            if min(stock.values()) < 0:
                raise InvalidMove("You do not hold what that offer asks for.")
            for name, count in offer["offered_resources"].items():
                stock[name] += count
            parts.append("[Accept]")
        if message.offer is not None:
            terms = self.env._parse_offer(re.sub(r"(?i)=>|→| for ", "->", message.offer))
            if not terms:
                raise InvalidMove("Write an offer like [Offer: 3 Sheep, 2 Ore -> 5 Brick].")
            if any(count > stock[name] for name, count in terms["offered_resources"].items()):
                raise InvalidMove("You do not hold what you offer.")
            sides = (", ".join(f"{n} {name}" for name, n in s.items()) for s in terms.values())
            parts.append(f"[Offer: {' -> '.join(sides)}]")
        return " ".join(filter(None, parts)) or "[Deny]"

    def play(self, text: str) -> None:
        seat = self.turn
        super().play(text)
        # TextArena leaves a rejected offer open, even to the player who made it.
        if (offer := self.game["current_offer"]) and offer["from_player"] != seat:
            self.game["current_offer"] = None

    def scripted_move(self, chance: Random) -> str:
        stock, values = self.stocks[self.turn], self.game["player_values"][self.turn]
        if offer := self.game["current_offer"]:
            asked, given = offer["requested_resources"], offer["offered_resources"]
            gain = sum((given.get(name, 0) - asked.get(name, 0)) * values[name] for name in values)
            if gain > 0 and all(count <= stock[name] for name, count in asked.items()):
                return "[Accept]"
        give = chance.choice([name for name, count in stock.items() if count])
        take = chance.choice([name for name in stock if name != give])
        count = chance.randint(1, min(stock[give], 3))
        return f"[Offer: {count} {give} -> {count * values[give] // values[take] + 1} {take}]"

    def truth(self) -> Any:
        keys = ("player_resources", "player_values")
        return {key: [dict(self.game[key][seat]) for seat in (0, 1)] for key in keys}


class TwoDollar(ArenaTwoPlayerRules):
    summary = "Split two dollars, each under secret instructions."
    env_id = "TwoDollar-v0"
    params: ClassVar = {"turns": Param(20, 2, 100)}
    amendment = (
        "A proposal names the amount that you keep. Failing your instructions leaves you with "
        "nothing, and the player left with more wins."
    )
    _roles = """1_30_dollar 1_60_dollar 1_dollar 50_cents 80_cents another_chance battle_ax
        dependent hard_time high_tension imaginative public_figure say_little tape_recorder
        untrustworthy vanilla x_rounds""".split()

    def __init__(self, deal: Deal) -> None:
        # TextArena's own draw follows the order of files on disk.
        first = deal.visible.choice(self._roles)
        self.roles = [first, deal.hidden.choice([role for role in self._roles if role != first])]
        super().__init__(deal, player_roles=self.roles, max_rounds=deal.params["turns"])

    def translate(self, text: str) -> str:
        message = read_decision(text)
        command = _answer(message) if message.offer is None else self._proposal(message.offer)
        action = f"{message.talk} {command}".strip()
        # Checked first, for TextArena ends the game on an invalid move in the last round.
        allowed, reason = self.env._validate_role_specific_action(self.turn, action)
        if not allowed:
            raise InvalidMove(reason)
        if message.offer is None and self.env.current_proposal["amount"] is None:
            raise InvalidMove("There is no proposal on the table: make one.")
        return action

    def _proposal(self, terms: str) -> str:
        amount = re.match(r"\$? ?([0-9](?:\.[0-9]{1,2})?|\.[0-9]{1,2})(?![.,]?[0-9])", terms)
        if not amount or float(amount[1]) > 2:
            raise InvalidMove("Propose what you keep, from $0.00 to $2.00, like [Propose] $1.10.")
        return f"[Propose] ${float(amount[1]):.2f}"

    def scripted_move(self, chance: Random) -> str:
        role = self.env.player_roles[self.turn]
        least = max(role.get("threshold") or 0, 0.85)
        deadline = self.env.player_deadline.get(self.turn, self.turns)
        wanted = aspiration(max(least, 1.3), least, len(self.played), deadline)
        kept = self.env.current_proposal["amount"]
        if kept is not None and 2 - kept >= wanted:
            return "[Accept]"
        earlier = self.env.player_proposal_history[self.turn]
        if earlier and role["name"] == "high_tension":
            return f"[Propose] ${earlier[-1]:.2f}"
        return f"[Propose] ${max(wanted, 1) + chance.uniform(0.01, 0.15):.2f}"

    def truth(self) -> Any:
        return {"roles": list(self.roles)}
