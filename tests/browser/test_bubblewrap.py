"""Where Chromium's own sandbox cannot start, bubblewrap confines it, or nothing runs."""

import os
import shutil
from pathlib import Path

import psutil
import pytest

from harness.base.errors import InfraError, InputError, PageError
from harness.browser import launch, watchdog
from harness.browser.chromium import Chromium
from harness.browser.locate import SETTING, find_chromium
from harness.core.actions import Click
from tests.browser.test_chromium import descendants, renderers, survivors

FONTS = "".join(
    f"<p style='margin:0;font:italic 15px {family}'>Fog 雾 ♞ 😀 <b>жук</b></p>"
    for family in ("serif", "sans-serif", "monospace", "system-ui", "Arial", "cursive")
)
WEBGL = """<canvas id=c width=20 height=20></canvas><script>const gl = c.getContext("webgl2");
  requestAnimationFrame(() => { gl.clearColor(0, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT) })
  </script><button>Go</button>"""


@pytest.fixture
def no_own_sandbox(monkeypatch):
    monkeypatch.delenv(launch.CONFINEMENT_SETTING, raising=False)
    monkeypatch.setattr(launch, "_unprivileged", lambda *_: ["/bin/false"])


async def test_the_browser_has_no_host_file_network_or_process(play, no_own_sandbox, tmp_path):
    before = descendants()
    async with Chromium() as chromium:
        game = await play(chromium=chromium, files={"a.txt": "served"})
        assert (game.facts.browser_confinement, game.facts.browser_sandbox) == ("bubblewrap", False)
        assert await game.js("fetch('a.txt').then((reply) => reply.text())") == "served"
        started = descendants() - before
        inside = Path(f"/proc/{renderers(started)[0].pid}")
        for kind in ("user", "mnt", "net", "pid", "ipc"):
            assert (inside / "ns" / kind).readlink() != Path(f"/proc/self/ns/{kind}").readlink()
        assert (inside / "root/etc/fonts").is_dir()
        for hidden in (tmp_path, Path(__file__), Path("/etc/passwd")):
            assert not (inside / "root" / hidden.relative_to("/")).exists()
        mounts = [line.split() for line in (inside / "mounts").read_text().splitlines()]
        writable = {at for _, at, _, how, *_ in mounts if how.startswith("rw")}
        assert {at for at in writable if not at.startswith("/dev")} == {"/tmp"}
        assert "CapEff:\t0000000000000000" in (inside / "status").read_text()
        devices = (inside / "net/dev").read_text().splitlines()[2:]
        assert "lo:" in "".join(devices) and not (inside / "net/route").read_text().splitlines()[1:]
        listening = [row for row in (inside / "net/tcp").read_text().splitlines() if " 0A " in row]
        assert len(listening) == 1
        seen = [each.read_text().strip() for each in inside.glob("root/proc/[0-9]*/comm")]
        assert seen and psutil.Process().name() not in seen
        await game.close()
    assert await survivors(started) == []


async def test_frames_are_the_same_and_a_hang_is_ended(play, request, monkeypatch):
    page = FONTS + WEBGL + "<script>onauxclick = () => { for (;;); }</script>"
    free = await play(page)
    await free.do(Click(x=40, y=130))
    request.getfixturevalue("no_own_sandbox")
    monkeypatch.setattr(watchdog, "SPIN_SECONDS", 1.0)
    before = descendants()
    async with Chromium() as chromium:
        game = await play(page, chromium=chromium)
        await game.do(Click(x=40, y=130))
        assert game.facts.browser_confinement == "bubblewrap" and game.frames == free.frames
        hung = renderers(descendants() - before)
        with pytest.raises(PageError, match="hung"):
            await game.do(Click(x=5, y=5, button="middle"))
        await game.close()
        again = await play(page, chromium=chromium)
        assert again.frames[0] == free.frames[0] and await survivors(hung) == []
        await again.close()


async def test_without_either_it_refuses_unless_told(play, no_own_sandbox, monkeypatch, tmp_path):
    monkeypatch.setenv(SETTING, str(find_chromium()))
    (tmp_path / "bwrap").symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    async with Chromium() as chromium:
        with pytest.raises(InfraError, match="apt install bubblewrap"):
            await chromium.start()
        monkeypatch.setenv(launch.CONFINEMENT_SETTING, "off")
        with pytest.raises(InputError, match="not one of"):
            await chromium.start()
        monkeypatch.setenv(launch.CONFINEMENT_SETTING, "None")
        game = await play(chromium=chromium)
        assert game.facts.browser_confinement == "none"
        await game.close()
