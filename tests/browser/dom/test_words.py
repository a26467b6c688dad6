"""Every shown word is listed, and no hidden one."""

import pytest

from tests.browser.dom.cases import HIDDEN, ILLEGIBLE, OTHER_WORD, SHOWN, WORD
from tests.browser.dom.fonts import font_face
from tests.browser.dom.shown_pages import listed, said, show

# These change the document for good.
LASTING = {"strict policy", "tampered prototypes"}


@pytest.fixture
def view_of(stage, new_game):
    async def view(name, page, word):
        body = page.replace("@key", "\0").replace("@", word).replace("\0", "@key")
        if name in LASTING:
            return (await new_game(body)).scene
        await show(stage, body)
        return stage.scene

    return view


@pytest.mark.parametrize("name", SHOWN)
async def test_shown_word_is_listed_once(view_of, name):
    scene = await view_of(name, SHOWN[name], WORD)
    assert said(scene.dom).count(WORD) == 1


@pytest.mark.parametrize("name", HIDDEN)
async def test_hidden_word_leaves_no_trace(view_of, name):
    one = await view_of(name, HIDDEN[name], WORD)
    other = await view_of(name, HIDDEN[name], OTHER_WORD)
    assert one.screenshot == other.screenshot
    assert one.dom == other.dom
    assert WORD not in repr(one.dom)


@pytest.mark.parametrize("name", ILLEGIBLE)
async def test_illegible_word_gives_no_letter(view_of, name):
    assert said((await view_of(name, ILLEGIBLE[name], WORD)).dom) == ""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p style="width:50px;overflow:hidden">QUARTZ58', "QUAR"),
        ('<p style="margin-left:-36px">QUARTZ58', "RTZ58"),
        (
            '<p>QUARTZ58<b style="position:absolute;left:45px;width:99px;height:20px;'
            'background:#9cf"></b>',
            "QUA",
        ),
        ('<p>one <span style="color:#fff">two</span> three', "one three"),
        ("<input type=password value=abc>", "•••"),
        ("<ol start=7><li>seventh</ol>", "7. seventh"),
        ('<p style="text-transform:capitalize">two words', "Two Words"),
        ("<p>a\u2003b\u00a0c e\u0301 Привет αβγ office", "a b c é Привет αβγ office"),
        ("<p dir=rtl>שלום עולם (12) טוב", "שלום עולם (12) טוב"),
        ("<p dir=rtl>مرحبا بالعالم", "مرحبا بالعالم"),
        ("<p>say שלום עולם to everyone", "say שלום עולם to everyone"),
        ("<p>☺ ♠ → 😀", "☺ ♠ → 😀"),
        ("<p>x<sup>2</sup> of H<sub>2</sub>O", "x2 of H2O"),
        ("<input type=file>", "Choose File No file chosen"),
        ("<p>1 - 2 | 3", "1 - 2 | 3"),
        ("<button>-</button><button>1</button><button>i</button>", "- 1 i"),
    ],
)
async def test_text_is_as_painted(stage, body, expected):
    assert said(await show(stage, body)) == expected


@pytest.mark.parametrize(
    ("font", "text", "expected"),
    [
        ({"letters": {"漢": 0o275, "字": 0o722}}, "漢字", "漢字"),
        ({"letters": {"🎲": 0o525}, "coloured": "🎲"}, "🎲", "🎲"),
        ({"letters": dict.fromkeys("abc", 0)}, "abc", ""),
        ({"letters": dict.fromkeys("abcx", 0o777)}, "abc", ""),
        ({"letters": {"k": 0o135, "e": 0o731, "y": 0o522}, "ligature": "key"}, "key", ""),
        ({"letters": {"\ue001": 0o272}}, "\ue001", ""),
        ({"letters": {"a": 0o135}}, "\U00030edd\U00030edd\u0301", ""),
    ],
    ids=["han", "colour emoji", "blank", "blocks", "icon name", "private use", "missing glyph"],
)
async def test_a_glyph_must_tell_its_letter(new_game, font, text, expected):
    game = await new_game(f"{font_face(**font)}<p>{text}</p>")
    assert said(game.scene.dom) == expected


async def test_text_over_hidden_text_is_kept(stage):
    page = HIDDEN["covered by a near twin"].replace("@", WORD)
    assert listed(await show(stage, page)) == [("text", "QUARTZ88")]


async def test_large_words_in_neighbouring_cells_stay_apart(view_of):
    page = '<table rules=all style="font:28px sans-serif"><td>left<td>@<td>1</table>'
    texts = " ".join(node.text for node in (await view_of("cells", page, WORD)).dom)
    assert texts.split() == ["left", WORD, "1"]
