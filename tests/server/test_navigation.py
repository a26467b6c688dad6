from pathlib import Path

import pytest

from harness.core.actions import Back, Click, Wait
from harness.core.ports import Setup
from tests.browser.support import HEAD

APP = Path(__file__).with_name("app.py").read_text()
ROWS = "<style>a, button { display: block; height: 10px; width: 50px; font-size: 0 }</style>"
TEXT = "({truth: () => (window.out ?? document.body).innerText, status: () => ({})})"


def row(number):
    return Click(x=5, y=10 * number + 5)


@pytest.fixture
def app(play):
    server = {"command": ["python", "app.py"], "private": ["/admin/"]}
    setup = Setup(has_history=True)
    return lambda body, **more: play(
        ROWS + body, server=server, entry="/", files={"app.py": APP}, setup=setup, **more
    )


async def test_a_link_that_leads_to_no_page_leaves_the_page_as_it_was(app):
    paths = ["export", "report", "code", "empty", "away", "sneak", "admin/"]
    links = "".join(f"<a href=/{path}></a>" for path in [*paths, "loop"])
    game = await app(f"{links}<script>onclick = () => log.push(1)</script>")
    for number, path in enumerate(paths):
        assert await game.do(row(number)) == [1] * (number + 1), path
    assert set(game.facts.blocked) == {"download", "navigation", "http://outside.invalid/"}
    await game.do(row(len(paths)))
    assert len(set(game.frames)) == 1


async def test_plain_text_and_errors_are_shown_and_can_be_left(app):
    game = await app("<a href=/plain></a><a href=/missing></a>", adapter=TEXT)
    assert await game.do(row(0)) == "just text"
    assert await game.do(Back(), row(1)) == "404 Not Found"
    assert await game.do(Back()) == "None []"


async def test_cookies_forms_and_reloads(app):
    body = """<a href=/login></a><a href=/></a>
      <a onclick="fetch('/', {method: 'POST', body: 'hi'}).then(() => location.reload())"></a>
      <form method=post enctype=multipart/form-data><button name=a value=1></button></form>"""
    game, again = await app(body, adapter=TEXT), await app(body, adapter=TEXT)
    assert await game.do(row(0)) == "user=kim []"
    assert await game.do(row(2)) == "user=kim ['text/plain;charset=UTF-8 hi']"
    sent = await game.do(row(3))
    assert "multipart/form-data; boundary=" in sent and r'name="a"\r\n\r\n1\r\n' in sent
    assert await again.do(row(0), row(2), row(3)) == sent
    await game.js("(await fetch('/', {method: 'POST', body: 'unseen'})).ok")
    assert "unseen" in await game.do(row(1))


async def test_a_step_waits_for_what_it_caused(app):
    game = await app("""<a onclick="socket.send('hi')"></a><a></a>
      <a onclick="fetch('/', {method: 'POST'})"></a><a onclick="get('/slow')"></a><script>
      const get = async (path) => log.push(await (await fetch(path)).text());
      const socket = new WebSocket(`ws://${location.host}/socket`);
      socket.onmessage = new EventSource("/news").onmessage = (event) => log.push(event.data);
      </script>""")
    assert await game.do(row(0)) == ["HI"]
    assert await game.do(row(2)) == ["HI", "1"]
    assert await game.do(row(3)) == ["HI", "1", "late"]
    assert "slow request" not in game.facts.unstepped


async def test_writes_arrive_in_the_order_in_which_they_were_made(app):
    body = """<a onclick="save()"></a><script>function save() {
      fetch("/", {method: "POST", body: "slow"});
      const request = new XMLHttpRequest(); request.open("POST", "/"); request.send("second");
      fetch("/").then(async (reply) => log.push(...(await reply.text()).match(/(?<=8 )\\w+/g)));
    }</script>"""
    assert await (await app(body)).do(row(0)) == ["slow", "second"]


@pytest.mark.sweep
async def test_a_long_poll_holds_up_the_game_only_once(app):
    game = await app("""<a onclick="fetch('/', {method: 'POST'})"></a><script>
      (async () => { for (;;) log.push(await (await fetch("/poll")).text()) })()</script>""")
    await game.do(row(0), Wait(), row(0), Wait())
    assert await game.do(Wait(ticks=600)) == ["1", "2"]
    assert "slow request" in game.facts.unstepped


async def test_a_page_from_the_folder_may_ask_before_its_server_listens(play):
    server = {"command": ["sh", "-c", "sleep 0.5; exec python app.py"], "paths": ["/plain"]}
    body = "<script>fetch('/plain').then(async (reply) => log.push(await reply.text()))</script>"
    assert await (await play(body, server=server, files={"app.py": APP})).truth() == ["just text"]


async def test_the_servers_clock_follows_the_ticks(app):
    game = await app(
        """<script>
      setInterval(async () => log.push(await (await fetch("/time")).text()), 1500)</script>""",
        start_time="2026-03-01",
    )
    assert await game.do(Wait(ticks=200)) == ["1.5", "3.0"]
    assert game.facts.unstepped == ("server",)


@pytest.mark.parametrize(
    ("declared", "reset", "kept"),
    [
        ("let kept", "reset(given) { kept = [given.params.n, given.secretRandom]; BOTH }", "kept"),
        (
            "const kept = []",
            "reset: (a) => { kept.push(a.params.n, a.secretRandom); BOTH }",
            "kept",
        ),
        ("", "async reset(a) { this.kept = [a.params.n, a.secretRandom]; BOTH }", "this.kept"),
        (
            "var kept, deal = (a) => kept = [a.params.n, a.secretRandom];"
            "function reset(a) { deal(a); BOTH }",
            "reset",
            "kept",
        ),
    ],
)
async def test_an_adapter_keeps_what_reset_gave_it(play, declared, reset, kept):
    adapter = f"""(() => {{ {declared}; return {{ {reset}, status: () => ({{}}),
      truth() {{ return [{kept}[0], {kept}[1](), sessionStorage.deals, location.pathname] }}
    }} }})()"""
    adapter = adapter.replace("BOTH", "sessionStorage.deals = (sessionStorage.deals ?? '') + 'x'")
    files = {"shop.html": f"{HEAD}{ROWS}<a href=index.html></a>"}
    options = {"adapter": adapter, "files": files, "given": {"n": 5}}
    moving, staying = [await play(f"{ROWS}<a href=shop.html></a>", **options) for _ in range(2)]
    for page in "/shop.html", "/index.html", "/shop.html":
        assert await moving.do(row(0)) == [5, (await staying.truth())[1], "x", page]
