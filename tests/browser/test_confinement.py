import asyncio
import socket

import pytest

from harness.browser.vendor import vendored_path
from harness.core.actions import Click, Wait
from tests.browser.support import HEAD


@pytest.fixture
def outside():
    """A TCP and a UDP listener on one port, which no game may reach."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        tcp.setblocking(False)
        udp.setblocking(False)
        yield f"127.0.0.1:{tcp.getsockname()[1]}"
        with pytest.raises(BlockingIOError):
            tcp.accept()
        with pytest.raises(BlockingIOError):
            udp.recv(1)


async def test_no_request_gets_out(play, outside):
    url, port = f"http://{outside}", outside.split(":")[1]
    game = await play(
        f"""<link rel=preconnect href={url}><link rel=dns-prefetch href=//localhost:{port}>
        <link rel=prefetch href={url}/p><link rel=stylesheet href=https://{outside}/font.css>
        <style>@font-face {{ font-family: far; src: url({url}/f) }}</style>
        <p style="font-family: far">text<img src={url}/i><iframe src={url}/frame></iframe><script>
        for (const url of ["{url}/x", "http://localhost:{port}", "http://game.localhost:{port}"])
          fetch(url, {{mode: "no-cors"}}).catch(() => log.push("refused"));
        navigator.sendBeacon("{url}/b"); new WebSocket("ws://{outside}/"); new Worker("w.js");
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{outside}"}},
          {{urls: "turn:{outside}?transport=tcp", username: "a", credential: "b"}}]}});
        peer.createDataChannel(""); peer.setLocalDescription()</script>""",
        files={"w.js": f"fetch('{url}/w'); new WebSocket('ws://{outside}/w')"},
    )
    await asyncio.sleep(0.5)
    assert await game.do(Wait()) == ["refused"] * 3
    assert {f"{url}/x", f"ws://{outside}/", "webrtc"} <= set(game.facts.blocked)


async def test_nothing_takes_the_player_out_of_the_game(play, outside, tmp_path):
    (secret := tmp_path / "secret.html").write_text("secret")
    links = [f"http://{outside}/", secret.as_uri(), "code.js", "about:blank", "index.html"]
    links += ["code.js download", "other.html target=_blank", "view-source:index.html", "none.html"]
    scripts = [
        "location.reload()",
        "history.back()",
        "window.open('other.html')",
        "window.close()",
        "print()",
    ]
    scripts += ["f.click()", "confirm() && prompt()", "document.body.requestFullscreen()"]
    rows = [f"<a href={link}>x</a>" for link in links]
    rows += [f'<a onclick="{script}">x</a>' for script in scripts]
    game = await play(
        f"""<style>a {{ display: block; height: 8px; font-size: 0 }}</style>{"".join(rows)}
        <input type=file id=f hidden><script>alert("during load"); onclick = (e) =>
          e.isTrusted && log.push(1); onbeforeunload = () => "Stay"</script>""",
        files={"code.js": "// source", "other.html": "other"},
    )
    for row in range(len(rows)):
        assert await game.do(Click(x=5, y=8 * row + 4)) == [1] * (row + 1), rows[row]
    assert len(set(game.frames)) == 1
    assert {"dialog", "download", "pop-up", "reload", "file chooser"} <= set(game.facts.blocked)


async def test_a_game_may_have_several_pages(play):
    game = await play(
        "<script>location.replace('menu.html')</script>",
        files={
            "menu.html": f"{HEAD}<a href=level.html>Play</a>",
            "level.html": f"{HEAD}<script>setTimeout(() => log.push(document.URL), 50)</script>",
        },
    )
    assert await game.do(Click(x=9, y=9)) == ["http://game.localhost/level.html"]
    assert await game.js("Math.round(performance.now() * 0.06)") == 7


async def test_private_files_are_not_served(play, tmp_path):
    game = await play(files={".env": "key", "adapter.js.bak": "x", "adapter.json": "{}"})
    (tmp_path / "beside.txt").write_text("x")
    (tmp_path / "0/out.txt").symlink_to(tmp_path / "beside.txt")
    (tmp_path / "0/link.txt").symlink_to("game.yaml")
    (tmp_path / "0/hard.txt").hardlink_to(tmp_path / "0/adapter.js")
    paths = ["game.yaml", "GAME.YAML", "%61dapter.js", "/.//adapter.js", "adapter.js/", ".env"]
    paths += ["%2eenv", "..%2fbeside.txt", "out.txt", "link.txt", "hard.txt", "adapter.js.bak"]
    paths += ["a%00", "x" * 300, "adapter.json"]
    statuses = await game.js(f"Promise.all({paths}.map(async (p) => (await fetch(p)).status))")
    assert statuses == [404] * (len(paths) - 1) + [200]


async def test_nothing_carries_to_the_next_game(play):
    game = await play("""<script>log.push(localStorage.save ?? null, document.cookie, name);
      localStorage.save = document.cookie = name = "a=1"</script>""")
    await game.reset()
    assert await game.truth() == [None, "", ""]


async def test_vendored_assets_stand_in_for_their_urls(play, outside, tmp_path):
    url = f"https://{outside}/lib?v=1"
    copy = vendored_path(tmp_path, url).relative_to(tmp_path)
    game = await play(
        f"<script type=module src='{url}'></script>", vendor=[url], files={copy: "log.push(1)"}
    )
    assert (await game.truth(), game.facts.blocked) == ([1], ())
