import asyncio
import io
import wave
from pathlib import Path

from harness.core.actions import Press, Wait

TAP = Press(key=("a",), ticks=0)
MARK = """<script>let from; onkeydown = () => { from = performance.now(); begin() };
  const mark = (...what) => log.push([...what, Math.round(performance.now() - from)])</script>"""


def silence(seconds):
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(int(8000 * seconds)))
    return data.getvalue()


async def test_an_audio_context_follows_ticks(play):
    game = await play(f"""{MARK}<script>let context; function begin() {{
      context = new AudioContext();
      const beep = context.createOscillator(), buffer = context.createBuffer(1, 8000, 8000);
      beep.onended = () => mark("beep", +context.currentTime.toFixed(3));
      beep.start(); beep.stop(0.25);
      const sample = new AudioBufferSourceNode(context, {{buffer, playbackRate: 2}});
      sample.onended = () => mark("sample", +context.currentTime.toFixed(3));
      sample.start(0.1);
      const mixer = context.createScriptProcessor(16384, 0, 1);
      mixer.onaudioprocess = () => mark("mix");
      mixer.connect(context.destination);
      setTimeout(() => context.suspend().then(() => mark(context.state)), 400);
      setTimeout(() => context.resume(), 700);
    }}</script>""")
    await game.do(TAP)
    await asyncio.sleep(0.3)
    assert await game.js("context.currentTime") == 0
    assert await game.do(Wait(ticks=60)) == [
        *(["mix", 0], ["beep", 0.25, 250], ["mix", 372]),
        *(["suspended", 400], ["sample", 0.6, 900]),
    ]
    assert game.facts.unstepped == ()


async def test_an_audio_element_follows_ticks(play):
    game = await play(
        f"""{MARK}<script>function begin() {{
          const sound = new Audio("a.wav");
          for (const type of "play playing timeupdate pause ended".split(" ")) {{
            sound.addEventListener(type, () => mark(type, +sound.currentTime.toFixed(2)));
          }}
          sound.play();
          setTimeout(() => sound.pause(), 300);
          setTimeout(() => sound.play(), 500);
          new Audio("none.wav").play().catch((error) => mark(error.name));
        }}</script>""",
        files={"a.wav": silence(0.5)},
    )
    await game.do(TAP)
    await asyncio.sleep(0.6)
    assert await game.do(Wait(ticks=60)) == [
        *(["play", 0, 0], ["NotSupportedError", 0], ["playing", 0, 0], ["timeupdate", 0.25, 250]),
        *(["timeupdate", 0.3, 300], ["pause", 0.3, 300], ["play", 0.3, 500], ["playing", 0.3, 500]),
        *([name, 0.5, 700] for name in ("timeupdate", "pause", "ended")),
    ]
    assert game.facts.unstepped == ()


async def test_a_video_shows_the_frame_of_the_tick(play):
    # It is red, green and blue for half a second each.
    video = Path(__file__).with_name("colours.webm").read_bytes()
    game = await play(
        """<video id=v src=v.webm autoplay onended="log.push(performance.now())"></video>
        <canvas id=c width=32 height=32></canvas><script>(function copy() {
          c.getContext("2d").drawImage(v, 0, 0); requestAnimationFrame(copy) })()</script>""",
        files={"v.webm": video},
    )
    await asyncio.sleep(0.7)
    for channel, ticks in enumerate((27, 4, 30)):
        await game.do(Wait(ticks=ticks))
        for x in (10, 50):
            assert [level > 128 for level in game.pixel(x, 10)] == [n == channel for n in range(3)]
    assert await game.do(Wait(ticks=60)) == [1500]
    assert game.facts.unstepped == ()
