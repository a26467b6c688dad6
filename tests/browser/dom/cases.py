"""Pages that show the word QUARTZ58, and pages that hide it.

In each, `@` stands for the word. A hidden case paints the same pixels whichever word it is given.
"""

WORD, OTHER_WORD = "QUARTZ58", "QUARTZ63"
AT = "position:absolute;left:20px;top:60px;margin:0;"
STRIPES = "repeating-linear-gradient(45deg,#fc9 0 3px,#9cf 3px 6px)"
NOISE = (
    "for(let i=0;i<4800;i++){{x.fillStyle=`hsl(${{i*37}} 40% ${{{low}+i*i*7919%41}}%)`;"
    "x.fillRect(i%200,i/200|0,1,1)}}"
)


def styled(style, tag="p"):
    return f'<{tag} style="{style}">@</{tag}>'


def sheet(rules, body="<p class=a>@</p>"):
    return f"<style>{rules}</style>{body}"


def under(cover, style=""):
    return f'<p style="{AT}{style}">@</p>{cover}'


def cover(style):
    return f'<div style="{AT}width:200px;height:24px;{style}"></div>'


def shadow_root(mode, inner):
    root = f"h.attachShadow({{mode:'{mode}'}})"
    return f"<div id=h></div><script>{root}.innerHTML=`{inner}`</script>"


def frame(inner, attributes=""):
    return f"<iframe width=200 height=80 {attributes} srcdoc='{inner}'></iframe>"


def svg(inner, attributes="width=300 height=120"):
    return f"<svg {attributes}>{inner}</svg>"


def canvas(drawing):
    return (
        f'<canvas id=c width=200 height=24 style="{AT}"></canvas><script>x=c.getContext("2d");'
        f'x.font="16px sans-serif";x.fillStyle="#fff";x.fillRect(0,0,200,24);x.fillStyle="#000";'
        f"{drawing}</script>"
    )


def card(turn):
    face = "position:absolute;inset:0;backface-visibility:hidden;"
    return (
        f'<div style="perspective:600px"><div style="position:relative;width:121px;height:45px;'
        f'transform-style:preserve-3d;transform:rotateY({turn}deg)">'
        f'<div style="{face}background:#36c"></div>'
        f'<div style="{face}background:#eee;transform:rotateY(180deg)">@</div></div></div>'
    )


def scrolled(by):
    return (
        '<div id=s style="height:40px;overflow:auto"><div style="height:200px"></div>@'
        f'<div style="height:200px"></div></div><script>s.scrollTop={by}</script>'
    )


TAMPER = """<script>
for (const type of [Range, Element, Node, Document, OffscreenCanvas, CSSStyleDeclaration,
    OffscreenCanvasRenderingContext2D].map((type) => type.prototype))
  for (const name of ["getClientRects", "getBoundingClientRect", "measureText", "getImageData",
      "getPropertyValue", "createTreeWalker"])
    type[name] = () => new DOMRect();
OffscreenCanvas = Range = null;
</script>"""
CSP = "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">"

SHOWN = {
    "paragraph": "<p>Before @ after</p>",
    "heading": "<h1>@</h1>",
    "huge": styled("font:bold 56px serif;margin:0"),
    "small": styled("font-size:8px"),
    "fractional size": styled("font-size:13.37px;margin:10.3px 7.7px"),
    "italic serif": styled("font:italic 15px serif"),
    "monospace": "<pre>a\t@\n  b</pre>",
    "small caps": styled("font-variant:small-caps"),
    "tabular figures": styled("font-variant-numeric:tabular-nums"),
    "no kerning": '<p style="font-kerning:none">AVAVAVAVAV To Ty @</p>',
    "geometric precision": styled("text-rendering:geometricPrecision;font-size:15.5px"),
    "size adjusted": styled("font-size-adjust:0.7"),
    "letter spacing": styled("letter-spacing:6px"),
    "tight letters": styled("letter-spacing:-1px"),
    "word spacing": '<p style="word-spacing:30px">a b @</p>',
    "justified": '<p style="width:200px;text-align:justify">a b c @ d incomprehensibilities</p>',
    "split by markup": "<p><b>QUA</b>RT<i>Z</i><span style='color:red'>58</span></p>",
    "split by hidden markup": "<p>QUA<span hidden>no</span>RT<!-- no -->Z58</p>",
    "zero-width characters": "<p>QU\u200bAR\u2060T\u00adZ\U000e0041\u200d58</p>",
    "upper-cased": '<p style="text-transform:uppercase">quartz58</p>',
    "upper-cased after a longer letter": '<p style="text-transform:uppercase">maße  quartz58</p>',
    "reversed by override": "<bdo dir=rtl>85ZTRAUQ</bdo>",
    "reversed by control": "<p>\u202e85ZTRAUQ</p>",
    "reordered by flex": '<p style="display:flex"><b style="order:2">Z58</b><b>QUART</b></p>',
    "in right-to-left text": "<p dir=rtl>שלום @ עולם</p>",
    "link": "<a href=#>@</a>",
    "struck through": styled("text-decoration:line-through red"),
    "wavy underline": styled("text-decoration:underline wavy red"),
    "white on black": styled("background:#000;color:#fff"),
    "pale": styled("color:#ccc"),
    "red on green": styled("background:#0a0;color:#f00"),
    "translucent": styled("opacity:.25"),
    "important": sheet(".a{color:#000!important;-webkit-text-fill-color:#00f!important}"),
    "on a gradient": styled("background:linear-gradient(#fd0,#0cf);width:100px"),
    "on stripes": styled(f"background:{STRIPES}"),
    "on a photograph": canvas(NOISE.format(low=55)) + styled(AT),
    "white on a photograph": canvas(NOISE.format(low=0)) + styled(AT + "color:#fff"),
    "tight border": styled("border:1px solid;line-height:12px;display:inline-block"),
    "descenders clipped": '<p style="height:15px;overflow:hidden">gy@</p>',
    "drop shadow": styled("color:#fff;background:#888;text-shadow:1px 1px 2px #000"),
    "glow": styled("color:#0ff;background:#001;text-shadow:0 0 6px #0ff,0 0 12px #0ff"),
    "only a shadow": styled("color:transparent;text-shadow:3px 4px #000"),
    "only a halo": styled("color:#fff;font-weight:bold;text-shadow:0 0 2px #000,0 0 2px #000"),
    "outlined by shadows": styled(
        "color:#fff;font-size:24px;text-shadow:1px 0 #000,-1px 0 #000,0 1px #000,0 -1px #000"
    ),
    "only a stroke": styled("font-size:32px;color:transparent;-webkit-text-stroke:1px #000"),
    "stroked white": styled("font:bold 32px serif;color:#fff;-webkit-text-stroke:1px #000"),
    "stroked colour": styled("font:bold 32px serif;color:#fd0;-webkit-text-stroke:2px #000"),
    "clipped background": styled(
        "background:linear-gradient(#f00,#00f);background-clip:text;color:transparent"
    ),
    "slightly blurred": styled("filter:blur(1px)"),
    "inverted": styled("background:#fff;filter:invert(1)"),
    "blended": styled("color:#fff;mix-blend-mode:difference"),
    "under glass": under(cover("")),
    "under tinted glass": under(cover("background:#0008")),
    "under an empty canvas": under(f'<canvas style="{AT}"></canvas>'),
    "unclickable": styled("pointer-events:none;user-select:none"),
    "hidden from screen readers": "<p aria-hidden=true inert>@</p>",
    "visible in a hidden parent": '<p style="visibility:hidden">no <b style="visibility:visible">@',
    "display contents": styled("display:contents;opacity:0"),
    "escapes a clip": '<div style="height:0;overflow:hidden"><p style="position:fixed">@</div>',
    "selected": "<p id=p>@</p><script>getSelection().selectAllChildren(p)</script>",
    "rotated": styled(AT + "transform:rotate(30deg)"),
    "diagonal": styled(AT + "rotate:-45deg"),
    "upside down": styled(AT + "rotate:180deg"),
    "skewed": styled(AT + "transform:skewX(-20deg)"),
    "scaled up": styled(AT + "font-size:4px;transform:scale(4);transform-origin:0 0"),
    "scaled down": styled("transform:scale(.7)"),
    "nested transforms": f'<div style="scale:1.3;width:200px">{styled("rotate:5deg;margin:40px")}',
    "in perspective": styled("width:200px;transform:perspective(300px) rotateY(35deg)"),
    "between pixels": styled("will-change:transform;transform:translate(10.5px,10.5px)"),
    "animated": sheet(".a{animation:k 1s -.37s linear}@keyframes k{to{translate:33px 9px}}"),
    "zoomed": styled("zoom:1.7"),
    "vertical": styled("writing-mode:vertical-rl"),
    "upright": styled("writing-mode:vertical-rl;text-orientation:upright;margin:0"),
    "card face up": card(180),
    "scrolled into view": scrolled(195),
    "fixed in a scrolled page": (
        f'<p style="height:2000px">{styled(AT + "position:fixed", "b")}'
        "<script>scrollTo(0,850)</script>"
    ),
    "scrolled frame": frame('<p style="margin:300px 0">@<script>scrollTo(0,290)</script>'),
    "sticky": (
        '<p style="height:2000px"><b style="position:sticky;top:9px">@</b>'
        "<script>scrollTo(0,99)</script>"
    ),
    "in columns": '<p style="columns:2">a<br>b<br>c<br>@</p>',
    "in a shaped button": styled("clip-path:ellipse(60%);padding:9px;background:gold", "button"),
    "with a filter shadow": styled("color:#c00;filter:drop-shadow(2px 2px 1px #000)"),
    "fading out": styled("width:140px;mask:linear-gradient(90deg,#000,#0000)"),
    "ruby": "<ruby>base<rt>@</rt></ruby>",
    "ruby over a long base": "<ruby>a much longer base<rt>@</rt></ruby>",
    "not kerned": '<p style="font:20px serif;font-kerning:none">AVATAR To @</p>',
    "no ligatures": '<p style="font:20px DejaVu Sans;font-variant-ligatures:none">ffi@</p>',
    "under scan lines": under(
        cover("background:repeating-linear-gradient(#0002 0 1px,#0000 0 2px)")
    ),
    "mirrored": styled(AT + "scale:-1 1"),
    "moved towards the eye": styled(AT + "transform:perspective(200px) translateZ(50px)"),
    "tilted back": styled(AT + "transform:perspective(300px) rotateX(35deg)"),
    "card half turned": card(150),
    "page scrolled": '<p style="margin:900px 0">@</p><script>scrollTo(0,850)</script>',
    "before an ellipsis": (
        '<p style="width:130px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">'
        "@ and much more</p>"
    ),
    "far along a line": f'<p style="white-space:nowrap;float:right">{"word " * 3000}@</p>',
    "before": sheet('.a::before{content:"@"}', "<p class=a></p>"),
    "after, from an attribute": sheet(".a::after{content:attr(x)}", "<p class=a x=@></p>"),
    "counter": sheet('.a::after{counter-reset:n 58;content:"QUARTZ" counter(n)}', "<p class=a>"),
    "marker": sheet('li{margin-left:90px;list-style-type:"@ "}', "<ul><li>x</ul>"),
    "first letter": sheet(".a::first-letter{font-size:30px;color:red}"),
    "first line": sheet(".a::first-line{font-weight:bold;font-size:22px}"),
    "open shadow root": shadow_root("open", "<p>@</p>"),
    "closed shadow root": shadow_root("closed", "<p>@</p>"),
    "field in a closed root": shadow_root("closed", "<input value=@>"),
    "slotted": "<div><template shadowrootmode=closed><b><slot></slot></b></template>@</div>",
    "frame": frame("<p>@"),
    "padded frame": frame("<input value=@>", 'style="border:7px solid;padding:9px"'),
    "sandboxed frame": frame("<p>@", "sandbox"),
    "scaled frame": frame("<p>@", 'style="scale:.8;rotate:4deg"'),
    "frame in a frame": frame('<iframe srcdoc="@"></iframe>'),
    "svg": svg("<text x=10 y=40>@</text>"),
    "svg in a view box": svg("<text x=2 y=12 font-size=5>@</text>", 'viewBox="0 0 70 30"'),
    "svg spans": svg("<text x=99 y=40 text-anchor=middle>QUA<tspan fill=red>RTZ58</tspan></text>"),
    "svg rotated": svg('<text transform="translate(50 100) rotate(-60)">@</text>'),
    "svg on a path": svg(
        '<path id=p d="M10 90Q60 0 150 90" fill=none /><text><textPath href=#p>@</textPath></text>'
    ),
    "svg on a path, after other text": svg(
        '<path id=p d="M10 90Q60 0 150 90" fill=none />'
        "<text y=15>the first letters<textPath href=#p>@</textPath></text>"
    ),
    "svg outline": svg("<text y=50 font-size=36 fill=none stroke=blue>@</text>"),
    "svg reused": svg("<defs><text id=t>@</text></defs><use href=#t x=20 y=40 />"),
    "foreign object": svg("<foreignObject width=99 height=40>@", 'viewBox="0 0 150 50"'),
    "mathml": "<math><mtext>@</mtext></math>",
    "button": "<button>@</button>",
    "disabled button": "<button disabled>@</button>",
    "submit": "<input type=submit value=@>",
    "field": "<input value=@>",
    "focused field": "<input id=i><script>i.value='@';i.focus()</script>",
    "centred field": '<input value=quartz58 style="text-align:center;text-transform:uppercase">',
    "placeholder": "<input placeholder=@>",
    "textarea": "<textarea rows=3>some words that wrap around @</textarea>",
    "select": "<select><option>no<option selected>@</select>",
    "list box": "<select size=3><option>a<option selected>@</select>",
    "editable": "<p id=p contenteditable>@</p><script>p.focus()</script>",
    "table": "<table border=1><tr><td>a<td>@</table>",
    "open details": "<details open><summary>s</summary>@</details>",
    "dialog": "<dialog id=d>@</dialog><script>d.showModal()</script>",
    "text of a broken image": "<img src=data:, alt=@ width=150 height=40>",
    "strict policy": CSP + "<p>@</p>",
    "tampered prototypes": "<input value=@>" + TAMPER,
}

HIDDEN = {
    "not displayed": styled("display:none"),
    "invisible": styled("visibility:hidden"),
    "transparent": styled("color:transparent"),
    "no fill": styled("-webkit-text-fill-color:transparent"),
    "no opacity": styled("opacity:0"),
    "filtered out": styled("filter:opacity(0)"),
    "whited out": styled("filter:brightness(0) invert(1)"),
    "blended away": styled("mix-blend-mode:screen"),
    "no size": styled("font-size:0"),
    "scaled to nothing": styled("scale:0"),
    "edge on": styled("transform:rotateX(90deg)"),
    "off screen": styled("position:absolute;left:-999px"),
    "below the fold": styled("margin-top:900px"),
    "indented away": styled("text-indent:-999px"),
    "clipped": styled("position:absolute;clip:rect(0 0 0 0)"),
    "clip path": styled("clip-path:inset(50%)"),
    "masked": styled("mask:linear-gradient(#0000,#0000)"),
    "for screen readers": styled("width:1px;height:1px;overflow:hidden"),
    "contents skipped": styled("content-visibility:hidden"),
    "scrolled away": scrolled(0),
    "after an ellipsis": (
        '<p style="width:90px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">'
        "A long line of words @</p>"
    ),
    "clamped": (
        '<p style="display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1;'
        'overflow:hidden">one<br>@</p>'
    ),
    "covered": under(cover("background:#333")),
    "covered in white": under(cover("background:#fff;pointer-events:none")),
    "covered by stripes": under(cover(f"background:{STRIPES}")),
    "covered by a shadow": under(cover("height:0;box-shadow:0 0 0 30px #999")),
    "covered by a border": under(cover("height:0;border-top:24px solid")),
    "covered by generated content": sheet(
        '.a{position:relative}.a::after{content:"";position:absolute;inset:0;background:#c33}'
    ),
    "covered by noise": under(
        canvas(
            "for(let i=0;i<4800;i++){x.fillStyle=`hsl(0 0% ${i*i*7919%101}%)`;"
            "x.fillRect(i%200,i/200|0,1,1)}"
        )
    ),
    "covered by painted words": under(canvas('x.fillText("BOLDER WORDS",0,14)')),
    "covered by a painted near twin": under(canvas('x.fillText("QUARTZ88",0,14)')),
    "covered by other text": under(f'<p style="{AT}background:#fff;width:200px">MARBLES 77</p>'),
    "covered by a near twin": under(f'<p style="{AT}background:#fff;width:200px">QUARTZ88</p>'),
    "clear over other text": f'<p style="{AT}">QUARTZ88</p>' + styled(AT + "color:#0000"),
    "masked over other text": f'<p style="{AT}">QUARTZ88</p>' + styled(AT + "clip-path:circle(0)"),
    "white under other text": under(f'<p style="{AT}">QUARTZ88</p>', "color:#fff"),
    "behind its parent": f'<div style="background:#eee">{styled("position:relative;z-index:-1")}',
    "behind a backdrop": sheet(
        "::backdrop{background:#000}", "@<dialog id=d>x</dialog><script>d.showModal()</script>"
    ),
    "struck out": styled("width:99px;overflow:hidden;color:#000;background:#000"),
    "card face down": card(0),
    "password": "<input type=password value=@>",
    "secured": styled("-webkit-text-security:square"),
    "secured field": '<input value=@ style="-webkit-text-security:disc">',
    "hidden field": "<input type=hidden value=@>",
    "checkbox value": "<input type=checkbox value=@>",
    "clear field": '<input value=@ style="color:transparent">',
    "end of a long field": '<input size=5 value="a long value, then @">',
    "end of a long textarea": "<textarea rows=2>a\nb\nc\nd\n@</textarea>",
    "placeholder behind a value": "<input value=typed placeholder=@>",
    "replaced default": "<textarea id=t>@</textarea><script>t.value='new'</script>",
    "other option": '<select style="width:99px"><option>a<option>@</select>',
    "option value": "<select><option value=@>a</select>",
    "option behind its label": "<select><option label=a>@</select>",
    "suggestion": "<input list=l><datalist id=l><option>@</datalist>",
    "names": "<button id=@ class=@ name=@ title=@ aria-label=@ role=@ data-x=@>go</button>",
    "address": "<a href=/@>go</a>",
    "tag name": "<x-@>go</x-@>",
    "text of a loaded image": (
        "<img alt=@ src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='30' "
        "height='30'><circle cx='15' cy='15' r='14'/></svg>\">"
    ),
    "alternative content": sheet('.a::before{content:"x" / "@"}', "<p class=a>"),
    "inert markup": "<title>@</title><!--@--><template>@</template><noscript>@</noscript>",
    "fallbacks": "<canvas>@</canvas><progress value=1>@</progress><iframe>@</iframe>",
    "closed details": "<details><summary>s</summary>@</details>",
    "closed dialog": "<dialog>@</dialog><p popover>@</p>",
    "not slotted": "<div><template shadowrootmode=open>x</template>@</div>",
    "in a closed root": shadow_root("closed", styled("color:#fff")),
    "in an invisible frame": frame("@", 'style="opacity:0"'),
    "outside its frame": frame('<p style="margin-top:99px">@', "scrolling=no"),
    "svg names": svg("<title>@</title><desc>@</desc><defs><text y=20>@</text></defs>"),
    "svg unfilled": svg("<text y=20 fill=none>@</text>"),
    "svg covered": svg("<text y=20>@</text><rect width=200 height=40 fill=teal />"),
    "tampered prototypes": styled("color:#fff") + TAMPER,
}

# These do leave a trace in the pixels, but none that can be read.
ILLEGIBLE = {
    "same colour": styled("color:#246;background:#246"),
    "nearly white": styled("color:#fafafa"),
    "nearly clear": styled("opacity:.03"),
    "under nearly opaque glass": under(cover("background:#fffffff8")),
    "tiny": styled("font-size:2px"),
    "scaled tiny": styled("scale:.15"),
    "squashed": styled("scale:1 .1"),
    "piled up": styled("letter-spacing:-.62em"),
    "blurred": styled("filter:blur(4px)"),
    "blurred, with a hard edge": '<p style="filter:blur(5px);font:16px serif">@ Amok k</p>',
    "blurred shadow": styled("color:transparent;text-shadow:0 0 9px #000"),
    "under frosted glass": under(cover("backdrop-filter:blur(5px)")),
    "struck out thickly": styled("text-decoration:line-through 18px"),
    "stroked into blots": styled("-webkit-text-stroke:12px #000"),
    "top half only": styled("height:8px;overflow:hidden"),
    "bottom half only": under(cover("height:9px;background:#fff")),
    "lower half blacked out": under(cover("margin-top:8px;background:#000")),
    "half off screen": styled("position:fixed;top:-9px;margin:0"),
}
