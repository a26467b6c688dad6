"""Twenty questions."""

from harness.games.text.questions import QuestionGame, Vocabulary
from harness.games.text.rules import Deal

# Traits that a group shares, then each thing with those of its own.
_GROUPS = {
    "alive animal mammal legs": """badger wild fur; camel large fur; elephant large wild;
        giraffe large wild fur; hamster small pet fur indoors; otter wild water fur;
        rabbit pet fur; bat small wild flies fur; goat fur; leopard large wild fur""",
    "alive animal mammal wild water large": "walrus; dolphin",
    "alive animal bird legs": """falcon wild flies; ostrich large wild; parrot pet flies indoors;
        penguin wild water; pelican wild water flies; sparrow small wild flies""",
    "alive animal wild": """beetle insect small legs flies; termite insect small legs;
        octopus water; salmon fish water; shark fish water large; cobra reptile;
        crocodile reptile water large legs; tortoise reptile legs pet""",
    "alive plant": """cactus wild; willow large wood wild; tulip small; fern wild indoors;
        bamboo large wild""",
    "food plant": """apricot fruit sweet small round; lemon fruit small; melon fruit sweet round;
        banana fruit sweet small; onion vegetable small round; carrot vegetable small;
        cabbage vegetable round""",
    "food man-made": "pretzel small; pancake sweet round; cheese; toffee sweet small",
    "man-made vehicle": """bicycle wheels metal; canoe water wood large; glider flies large;
        submarine water metal large engine; tractor wheels metal large engine;
        helicopter flies metal large engine; tram wheels metal large electric engine""",
    "man-made tool": """chisel metal small; anvil metal; ladder large metal; drill electric metal;
        compass small round metal; wheelbarrow wheels metal; broom wood indoors""",
    "man-made instrument indoors": "cello wood; trumpet metal; piano wood large legs; drum round",
    "man-made indoors": """wardrobe furniture wood large; stool furniture wood legs;
        sofa furniture large; kettle electric metal; toaster electric metal; candle small""",
    "man-made clothing": "mitten small; sandal; helmet round; apron indoors",
    "man-made place large": "lighthouse; castle; library indoors; harbour water",
    "place large wild": "volcano; glacier water; desert; canyon",
}
THINGS = {
    name: frozenset([*shared.split(), *own, *([] if "man-made" in shared else ["natural"])])
    for shared, members in _GROUPS.items()
    for name, *own in map(str.split, members.split(";"))
}


class TwentyQuestions(QuestionGame):
    summary = "Find a thing with twenty yes-or-no questions."
    vocabulary = Vocabulary(
        {
            "alive": "alive|living|organism",
            "animal": "animal|creature",
            "mammal": "mammal",
            "bird": "bird|feathers",
            "fish": "fish",
            "insect": "insect|bug",
            "reptile": "reptile",
            "pet": "pet",
            "wild": "wild",
            "fur": "fur|furry",
            "legs": "legs",
            "flies": "fly|flies|flying",
            "water": "water|aquatic|swims?",
            "plant": "plant",
            "food": "food|edible|eat it|eaten",
            "fruit": "fruit",
            "vegetable": "vegetable",
            "sweet": "sweet",
            "man-made": "man ?made|human made|made by (?:humans|people)|artificial|manufactured",
            "natural": "natural|nature",
            "vehicle": "vehicle|transport|transportation",
            "wheels": "wheels?",
            "engine": "engine|motor",
            "electric": "electric|electrical|electricity|electronic",
            "tool": "tool",
            "instrument": "instrument|music|musical",
            "furniture": "furniture",
            "clothing": "clothing|clothes|worn|wear",
            "place": "place|location",
            "indoors": "indoors?|household",
            "metal": "metal|metallic",
            "wood": "wood|wooden",
            "round": "round",
            "large": "(?:larger|bigger) than a (?:person|human)|large|big",
            "small": "fits? in (?:a|one|my|your) hand|small|tiny",
        }
    )

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal, THINGS)

    def prompt(self, seat: int) -> str:
        return (
            f"Twenty questions. Find which of these was picked: {', '.join(sorted(THINGS))}.\n"
            f"{self.how_to_play()} Large means larger than a person; small, that it fits in a hand."
        )
