"""`back`, and new tabs that open in place."""

import pytest

from harness.core.actions import Back, Click, Scroll, Wait
from harness.core.ports import Setup
from tests.browser.support import HEAD

HISTORY = Setup(has_history=True)
WHERE = "({truth: () => location.href.slice(22), status: () => ({})})"
ROWS = "<style>a, button, form { display: block; height: 10px; margin: 0; font-size: 0 }</style>"
HELP = f"{HEAD}{ROWS}<a onclick='history.back()'>x</a><a onclick='navigation.back()'>x</a>"
FORMS = """\
import http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        page = '<body style="margin:0"><form method=post action=/sent target=_blank><button>Go'
        self.wfile.write(page.encode() if self.path != "/sent" else b"<a href=/next>%d</a>" % sent)
    def do_POST(self):
        global sent
        sent += 1
        self.do_GET()
sent = 0
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


def row(number, **more):
    return Click(x=5, y=10 * number + 5, **more)


async def test_whatever_asks_for_a_tab_opens_in_place_and_back_returns(play):
    detached = "Object.assign(document.createElement('a'), {href: 'help.html', target: '_blank'})"
    ways = [
        "<a href=help.html target=_blank rel=noopener>x</a>",
        "<a href=help.html target=docs onclick='event.stopPropagation()'>x</a>",
        "<a onclick=\"setTimeout(() => window.open('help.html'), 20)\">x</a>",
        f'<a onclick="{detached}.click()">x</a>',
        "<form action=help.html target=_blank><button></button></form>",
        "<form action=help.html target=_blank onclick='this.submit()'></form>",
        "<a href=help.html>x</a>",
    ]
    game = await play(ROWS + "".join(ways), adapter=WHERE, setup=HISTORY, files={"help.html": HELP})
    plain = len(ways) - 1
    clicks = [*map(row, range(plain)), row(plain, button="middle"), row(plain, hold=("Control",))]
    for click, leave in zip(clicks, [row(0), row(1), *[Back()] * 6], strict=True):
        assert (await game.do(click)).startswith("help.html"), click
        assert await game.do(leave) == "index.html", click
    assert await game.do(Back()) == "index.html"
    assert await game.js("Math.round(performance.now() * 0.06)") == 1 + 17 * 6
    assert game.facts.blocked == ()


async def test_a_tab_stays_shut_if_it_leads_out_or_nobody_asked(play):
    game = await play(
        f"""{ROWS}<a href=http://example.invalid/ target=_blank>x</a>
        <a href=game.yaml target=_blank>x</a><a href=code.js target=_blank>x</a>
        <a href=help.html target=_blank onclick="return false">x</a>
        <script>open("help.html"); setTimeout(() => open("help.html"), 8000)</script>""",
        adapter=WHERE,
        setup=HISTORY,
        files={"help.html": HELP, "code.js": "// source"},
    )
    for action in (*map(row, range(4)), Wait(ticks=600)):
        assert await game.do(action) == "index.html"
    assert set(game.facts.blocked) == {"http://example.invalid/", "navigation", "pop-up"}


@pytest.mark.parametrize("time_mode", ["stepped", "realtime"])
async def test_back_undoes_routes_but_not_those_of_loading(play, time_mode):
    game = await play(
        f"""{ROWS}<a href=#a>x</a><a onclick="history.pushState(7, '', '?b')">x</a>
        <a href=help.html>x</a>""",
        adapter=WHERE.replace("{truth", "{reset() { location.hash = 'first' }, truth"),
        setup=Setup(has_history=True, time_mode=time_mode),
        files={"help.html": HELP},
    )
    visits = [await game.do(each) for each in (*map(row, range(3)), *[Back(ticks=30)] * 4)]
    expected = ["#a", "?b", "help.html", "?b", "#a", "#first", "#first"]
    assert [visit.removeprefix("index.html") for visit in visits] == expected


async def test_a_route_is_undone_before_the_first_tick(play):
    game = await play(
        "<a href=#a>x</a><script>onhashchange = () => log.push(performance.now() * 0.06)</script>",
        setup=HISTORY,
    )
    assert await game.do(*[row(0), Back()] * 5) == pytest.approx(list(range(1, 61, 6)), abs=0.1)


async def test_back_undoes_a_frames_move_and_keeps_the_scroll(play):
    game = await play(
        """<iframe src=one.html frameborder=0></iframe>
        <a href=help.html style='display:block;height:900px'></a>""",
        setup=HISTORY,
        files={"one.html": f"{HEAD}{ROWS}<a href=help.html>x</a>", "help.html": HELP},
    )
    await game.do(row(0))
    assert await game.js("frames[0].location.pathname") == "/help.html"
    await game.do(Back())
    assert await game.js("frames[0].location.pathname") == "/one.html"
    await game.do(Scroll(x=5, y=5, dy=400), row(3), Back())
    assert await game.js("[location.pathname, scrollY]") == ["/index.html", 400]


async def test_back_never_sends_a_form_again(play):
    server = {"command": ["python", "server.py"]}
    game = await play(server=server, files={"server.py": FORMS}, adapter=WHERE, setup=HISTORY)
    assert await game.do(row(0)) == "sent"
    assert await game.do(Click(x=11, y=15)) == "next"
    assert await game.do(Back()) == "index.html"
    assert await game.js("(await fetch('/sent')).text()") == "<a href=/next>1</a>"
