import io
import os
import tarfile
from pathlib import Path

import playwright
import pytest

from harness.browser.folder import load_folder
from harness.isolation.ports import Program
from harness.replay.replay import replay
from harness.runner.host import Host
from harness.runner.plan import Request, prepare
from tests.isolation.backends import required
from tests.server.shop import BUY, run_calls, write_shop
from tests.support import ROOT, fogbox_json

pytestmark = pytest.mark.sweep

TRAC = ROOT / "examples/trac"
NODE_SHOP = """
let bought = 0;
require("http").createServer((request, reply) => {
  bought += request.method === "POST";
  const page = `<body style="margin:0"><form method=post><button>buy</button></form>${Date.now()}`;
  reply.setHeader("Content-Type", "text/html");
  reply.end(request.url === "/admin/orders" ? String(bought) : page);
}).listen(process.env.PORT, "localhost");
"""


@pytest.mark.parametrize("task", load_folder(TRAC).info.tasks)
def test_a_trac_task_is_won_by_its_solution_and_not_by_doing_nothing(task):
    options = "--backend", "bubblewrap", "--steps", "3"
    report = fogbox_json("games", "check", f"{TRAC}#{task}", *options)
    assert [check["result"] for check in report["checks"][-2:]] == ["pass", "pass"]


async def test_trac_replays(host, tmp_path):
    solution = tmp_path / "solutions.py"
    solution.write_bytes((TRAC / "solutions.py").read_bytes())
    request = Request(game=f"{TRAC}#write-wiki", track="dom-assisted", agent=solution)
    run = await host.run(prepare(request), tmp_path / "runs", 2)
    assert run.success and (await replay(run, host.chromium)).identical


async def test_a_node_server_runs_in_an_image_that_has_no_python(tmp_path):
    async with required("docker") as backend, Host("docker") as host:
        base, tag = backend.images.for_program(Program(()))["Id"], f"fogbox-test-node:{os.getpid()}"
        recipe = f"FROM {base}\nUSER 0\nRUN rm -r /usr/local/*/python*\nCOPY . /usr/bin/\n"
        recipe += "ENV LD_LIBRARY_PATH=/usr/bin\n"
        (tmp_path / "Dockerfile").write_text(recipe)
        with tarfile.open(fileobj=(context := io.BytesIO()), mode="w") as archive:
            archive.add(tmp_path / "Dockerfile", "Dockerfile")
            archive.add(Path(playwright.__file__).with_name("driver") / "node", "node")
            for library in Path("/usr/lib").glob("*/libatomic.so.1"):
                archive.add(library.resolve(), library.name)
        context.seek(0)
        list(backend.api.build(fileobj=context, custom_context=True, tag=tag, rm=True))
        try:
            server = {"command": "node shop.js", "image": tag}
            shop = write_shop(tmp_path / "shop", server=server, files={"shop.js": NODE_SHOP})
            run = await run_calls(host, tmp_path, shop, BUY)
            assert (run.success, run.environment.unstepped) == (True, ["server"]), run.result.cause
            assert (await replay(run, host.chromium)).identical
        finally:
            backend.api.remove_image(tag)
