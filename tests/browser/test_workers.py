import asyncio

import pytest

from harness.base.errors import PageHung
from harness.core.actions import Press, Wait
from harness.core.ports import Setup
from harness.seeds import Seeds

TAP = Press(key=("a",), ticks=0)
# Answers after 100 ms of its own, with its clock and a random number.
ANSWER = "const answer = (port) => setTimeout(() => port.postMessage([performance.now(), Math.random(), Date.now() - performance.timeOrigin]), 100);"  # noqa: E501
PLAIN = f"{ANSWER} onmessage = () => answer(self);"
KINDS = f"""<script>
  const source = {PLAIN!r}, blob = URL.createObjectURL(new Blob([source]));
  const workers = {{
    classic: new Worker("in/plain.js?v=1"),
    module: new Worker("in/module.js", {{type: "module"}}),
    blob: new Worker(blob),
    blobModule: new Worker(blob, {{type: "module"}}),
    data: new Worker("data:text/javascript," + encodeURIComponent(source)),
    nested: new Worker("in/nested.js"),
    shared: new SharedWorker("in/shared.js").port,
    sharedAgain: new SharedWorker("in/shared.js").port,
  }};
  URL.revokeObjectURL(blob);
  for (const [kind, worker] of Object.entries(workers)) {{
    worker.onmessage = ({{data}}) => log.push([kind, ...data]);
  }}
  onkeydown = () => Object.values(workers).forEach((worker) => worker.postMessage(0));
</script>"""
FILES = {
    "in/plain.js": PLAIN,
    "in/module.js": "await fetch('plain.js'); import './plain.js'",
    "in/nested.js": """const inner = new Worker("plain.js");
      onmessage = () => inner.postMessage(0); inner.onmessage = ({data}) => postMessage(data)""",
    "in/shared.js": f"{ANSWER} onconnect = ({{ports: [port]}}) => port.onmessage = () => answer(port)",  # noqa: E501
}


def with_worker(source, page=""):
    body = f"""<script>const worker = new Worker("w.js", {{name: "mine"}});
      worker.onmessage = ({{data}}) => log.push(data);
      onkeydown = () => worker.postMessage(0); {page}</script>"""
    return {"body": body, "files": {"w.js": source}}


async def test_workers_of_every_kind_follow_ticks_and_the_seed(play):
    game = await play(KINDS, files=FILES)
    await game.do(TAP)
    await asyncio.sleep(0.3)
    assert await game.do(Wait(ticks=5)) == []
    first = await game.do(Wait(ticks=1))
    assert len({kind for kind, *_ in first}) == len({draw for _, _, draw, _ in first}) == 8
    assert {(round(clock), date) for _, clock, _, date in first} == {(117, 116)}
    assert game.facts.unstepped == ()
    await game.reset()
    assert await game.do(TAP, Wait(ticks=6)) == first
    await game.reset(Seeds.from_root(2))
    other = await game.do(TAP, Wait(ticks=6))
    assert all(a[0] == b[0] and a[2] != b[2] for a, b in zip(first, other, strict=True))


async def test_a_tick_waits_for_a_search_which_ends_at_the_same_point(play):
    game = await play(
        **with_worker("""onmessage = () => {
          let nodes = 0, sum = 0;
          for (const end = new Date().getTime() + 2000; new Date() < end; nodes++) {
            for (let i = 0; i < 50_000; i++) sum += i % 7;
          }
          postMessage(nodes) }""")
    )
    assert await game.do(TAP) == [2098]
    assert await game.do(Wait(), TAP) == [2098, 2098]


async def test_messages_keep_their_order_whichever_worker_is_faster(play):
    game = await play(
        """<script>const [slow, fast] = [3e7, 0].map((work) => new Worker("w.js", {name: work}));
          const {port1, port2} = new MessageChannel(), mine = new MessageChannel();
          mine.port1.postMessage("early");
          slow.postMessage(0, [port1]); fast.postMessage(0, [port2, mine.port2]);
          new BroadcastChannel("all").onmessage = mine.port1.onmessage =
            slow.onmessage = fast.onmessage = ({data}) => log.push(data);
        </script>""",
        files={
            "w.js": """onmessage = ({ports: [peer, page]}) => {
              for (let i = 0, sum = 0; i < name; i++) sum += i;
              postMessage(`ready ${name}`);
              peer.onmessage = ({data}) => new BroadcastChannel("all").postMessage(data);
              peer.postMessage(`from ${name}`);
              if (page) page.onmessage = ({data}) => page.postMessage(`${data} echo`) }"""
        },
    )
    assert await game.truth() == [
        *("ready 30000000", "ready 0", "early echo", "from 0", "from 30000000")
    ]
    assert game.facts.unstepped == ()


async def test_a_worker_keeps_its_name_address_errors_and_end(play):
    game = await play(
        **with_worker(
            """"use strict"; postMessage([name, location.href, (function () { return !this })()]);
            onmessage = () => {
              const bytes = new ArrayBuffer(4);
              postMessage("before", [bytes]);
              setTimeout(() => (postMessage(bytes.byteLength), close()), 20);
              setTimeout(postMessage, 30, "after the end");
              throw new Error("broken") }""",
            """worker.onerror = (event) => log.push(event.message);
            new Worker("none.js", {type: "module"}).onerror = () => log.push("missing")""",
        )
    )
    assert await game.do(TAP, Wait(), TAP) == [
        ["mine", "http://game.localhost/w.js", True],
        *("missing", "before", "Uncaught Error: broken", 0),
    ]


async def test_a_worker_draws_on_each_tick(play):
    game = await play(
        """<canvas id=c width=100 height=20></canvas><script>
          const canvas = c.transferControlToOffscreen();
          new Worker("w.js").postMessage(canvas, [canvas])</script>""",
        files={
            "w.js": """onmessage = ({data}) => { const pen = data.getContext("2d"); let x = 0;
              (function draw() { pen.fillRect(x++, 0, 1, 20); requestAnimationFrame(draw) })() }"""
        },
    )
    for edge in range(12, 92, 10):
        await game.do(Wait(ticks=10))
        assert [game.pixel(x, 5)[0] for x in (edge - 1, edge)] == [0, 255]


async def test_an_adapter_may_ask_a_worker(play):
    game = await play(
        **with_worker("onmessage = () => postMessage(7)"),
        adapter="""({status: () => ({}), truth: () => new Promise((give) => {
          worker.onmessage = ({data}) => give(data); worker.postMessage(0) })})""",
    )
    assert await game.do(Wait()) == 7


async def test_a_game_waits_for_a_worker_that_imports_its_engine(play):
    game = await play(
        "<script>new Worker('w.js').onmessage = ({data}) => log.push(data)</script>",
        files={
            "w.js": "import('./e.js').then((e) => postMessage(e.it))",
            "e.js": "export let it = 7",
        },
        adapter="""({ready: () => log.length, reset: () => log.push(log[0].toFixed()),
          truth: () => log, status: () => ({})})""",
    )
    assert await game.truth() == [7, "7"]


async def test_threads_share_memory_and_are_named(play):
    game = await play(
        **with_worker(
            "onmessage = ({data}) => { Atomics.wait(data, 0, 0); postMessage(data[0]) }",
            """const cell = new Int32Array(new SharedArrayBuffer(4));
            log.push(crossOriginIsolated); worker.postMessage(cell);
            onkeydown = () => (Atomics.store(cell, 0, 5), Atomics.notify(cell, 0))""",
        )
    )
    await game.do(TAP)
    async with asyncio.timeout(30):
        while await game.do(Wait()) != [True, 5]:
            pass
    assert game.facts.unstepped == ("shared memory",)


@pytest.mark.sweep
async def test_a_worker_that_spins_is_a_hang(play):
    game = await play(**with_worker("onmessage = () => { while (true); }"))
    with pytest.raises(PageHung, match="a worker ran for 3 s"):
        await game.do(TAP)


async def test_under_the_released_rules_a_worker_keeps_real_time(play):
    game = await play(**with_worker("", "new AudioContext()"), setup=Setup(time_rules=1))
    assert game.facts.unstepped == ("audio", "worker")
