"""Small web fonts, so that the tests need none of the machine's."""

import base64
import io

from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen


def pattern(number):
    """A glyph of 3 by 3 blocks, one for each bit of `number`."""
    pen = TTGlyphPen(None)
    for bit in range(9):
        if number >> bit & 1:
            x, y = 100 + bit % 3 * 260, bit // 3 * 260
            pen.moveTo((x, y))
            for corner in (x, y + 260), (x + 260, y + 260), (x + 260, y):
                pen.lineTo(corner)
            pen.closePath()
    return pen.glyph()


def font_face(letters, *, ligature=None, coloured=""):
    """A style that sets `p` in a font that draws each of `letters` as the given pattern."""
    names = {letter: f"g{ord(letter)}" for letter in letters}
    glyphs = {".notdef": pattern(0o757), "icon": pattern(0o272), "full": pattern(0o777)}
    glyphs |= {names[letter]: pattern(number) for letter, number in letters.items()}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(letter): name for letter, name in names.items()})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (1000, glyph.xMin) for name, glyph in glyphs.items()})
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": "Made", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    if ligature:
        spelt = " ".join(names[letter] for letter in ligature)
        addOpenTypeFeaturesFromString(
            builder.font, f"feature liga {{ sub {spelt} by icon; }} liga;"
        )
    if coloured:
        builder.setupCPAL([[(1, 0.8, 0, 1), (0.3, 0.1, 0, 1)]])
        builder.setupCOLR({names[one]: [("full", 0), (names[one], 1)] for one in coloured})
    data = io.BytesIO()
    builder.save(data)
    source = f"url(data:font/ttf;base64,{base64.b64encode(data.getvalue()).decode()})"
    return f"<style>@font-face{{font-family:Made;src:{source}}}p{{font:20px Made,serif}}</style>"
