"""R31 to R33, in a real browser."""

import json

import pytest
from playwright.async_api import expect

from harness.recording.rules import MAX_FILE_BYTES
from tests.viewer.viewed_runs import MARKUP, viewing

# Holds each result back after it has arrived in full, where no abort can stop it any more.
DELAY = """
const real = fetch;
window.held = [];
window.fetch = async (...args) => {
  const result = await (await real(...args)).json();
  return {ok: true, json: () => new Promise((give) => held.push(() => give(result)))};
};
"""


def recording(name, state=None):
    ids = {"threadId": "t", "runId": "r"}
    events = [
        {"type": "RUN_STARTED", **ids},
        {"type": "STATE_SNAPSHOT", "snapshot": state or {}},
        {"type": "RUN_ERROR", "message": MARKUP},
    ]
    return {"name": name, "mimeType": "application/json", "buffer": json.dumps(events).encode()}


@pytest.fixture
async def checker(tmp_path, page):
    async with viewing(tmp_path) as url:
        await page.goto(f"{url}check")
        yield page


async def test_verdicts_are_text_and_the_example_clears_the_file(checker):
    report = checker.locator("#report")
    await checker.set_input_files("#file", recording("mine.json", {"title": "<h1>x</h1>"}))
    await expect(report).to_contain_text('Accepted: "mine.json"')
    await expect(report).to_contain_text(MARKUP.replace("\x1b", "\\u001b"))
    await expect(report.locator(":not(p, pre)")).to_have_count(0)
    await checker.click("#example")
    await expect(report).to_contain_text("Accepted: the built-in example")
    await expect(checker.locator("#file")).to_have_value("")
    huge = recording("huge.json") | {"buffer": b" " * (MAX_FILE_BYTES + 5000)}
    await checker.set_input_files("#file", huge)
    await expect(report).to_contain_text("Rule: R2")


async def test_a_late_result_never_appears(checker):
    async def arrived(count):
        while await checker.evaluate("held.length") < count:
            await checker.wait_for_timeout(10)

    report = checker.locator("#report")
    await checker.evaluate(f"() => {{ {DELAY} }}")
    await checker.set_input_files("#file", recording("cancelled.json"))
    await arrived(1)
    await checker.click("#cancel")
    await checker.evaluate("held[0]()")
    await expect(report).to_be_hidden()
    await expect(checker.locator("#state")).to_contain_text("Cancelled")
    for count, name in enumerate(["replaced.json", "latest.json"], start=2):
        await checker.set_input_files("#file", recording(name))
        await arrived(count)
    await checker.evaluate("held[2]()")
    await checker.evaluate("held[1]()")
    await expect(report).to_contain_text("latest.json")
    await checker.dispatch_event("#file", "cancel")
    await expect(report).to_be_hidden()
