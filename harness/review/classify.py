"""What a listed tool can do, judged by its parameters and then by what it says of itself.

A tool's name counts only where nothing else tells, and never takes a class away.
"""

import re
from collections.abc import Iterator

from harness.review.cues import found_in, is_named, matching, says
from harness.review.toollist import ListedTool, ToolParam, words

# Each class, and the parameters that grant it ("" for the tool as a whole).
Grants = dict[str, list[str]]

_CLAIM_ENDS = re.compile(r"(?<=[a-z)])[.!](?:\s|$)|\n\s*\n|\b(?:instead of|\w+er than|unlike)\b")


def classify(tool: ListedTool) -> Grants:
    grants: Grants = {}
    summary = gist(tool)
    for param in tool.params:
        for granted in _of_param(param, tool, summary) if param.path else ():
            grants.setdefault(granted, []).append(param.path.removesuffix("[]"))
    told = list(_of_statement(summary))
    if not told and (not grants or not summary.strip()):
        told = list(_of_statement(words(tool.name)))
    # Whatever its parameter is called, a tool that says that it runs code does.
    takes_text = any(param.path and param.is_free_text for param in tool.params)
    if takes_text and says(summary, "runs_code") and not grants.keys() & {"page-eval", "code-exec"}:
        told.append(_where_code_runs(tool.description))
    for granted in told:
        grants.setdefault(granted, [""])
    return grants


def gist(tool: ListedTool) -> str:
    """The first claim, without other tools' names; later ones tend to point at other tools."""
    return re.sub(r"\b\w+_\w+\b", " ", _first_claim(tool.description))


def _first_claim(text: str) -> str:
    return _CLAIM_ENDS.split(text.strip()[:1000])[0]


def _of_statement(text: str) -> Iterator[str]:
    yield from found_in(text, "subject")
    opening = text.split()[:6]
    if says(" ".join(opening), "acts") and not says(" ".join(opening[:1]), "looks"):
        yield "input"
    elif says(text, "looks") and not says(text, "runs_code"):
        seen = found_in(text, "looked_at")
        yield from (kind for kind in seen if kind != "dom-read" or not says(text, "not_the_page"))


def _of_param(param: ToolParam, tool: ListedTool, summary: str) -> Iterator[str]:
    name = param.name
    yield from matching(name, "granting")
    if is_named(name, "launch") or (is_named(name, "arguments") and says(summary, "launches")):
        yield "code-exec"
    elif param.is_free_text:
        yield from _of_text(param, tool, summary)
    elif param.choices and is_named(name, "address"):
        yield from _of_address(param, summary)
    elif is_named(name, "mode"):
        for choice in param.choices:
            yield from matching(words(str(choice)), "choice")
    if is_named(name, "point") and not says(summary, "looks") and not says(summary, "window"):
        yield "input"


def _of_text(param: ToolParam, tool: ListedTool, summary: str) -> list[str]:
    name, said = param.name, param.description
    about = f"{said} {tool.description[:300]}"
    if is_named(name, "mode") and says(about, "devtools"):
        return ["page-eval"]
    if is_named(name, "command") and not says(about, "acts"):
        return ["code-exec"]
    coded = (
        says(said, "code") or "=>" in said or (is_named(name, "code") and not says(said, "label"))
    )
    if coded and not is_named(name, "path") and not is_named(name, "not_code"):
        # A script or an expression is taken to be the page's; bare `code` could be anyone's.
        return [_where_code_runs(about if "code" in name else f"page {about}")]
    if (is_named(name, "path") or says(said, "path")) and not says(f"{name} {said}", "not_a_file"):
        return _of_path(param, summary)
    if is_named(name, "address") or param.schema.get("format") == "uri":
        return _of_address(param, summary)
    if is_named(name, "search") and says(summary, "searches") and not says(summary, "not_the_page"):
        return ["dom-read"]
    return ["input"] if is_named(name, "key") and says(about, "keyboard") else []


def _where_code_runs(about: str) -> str:
    return "page-eval" if says(about, "page_side") and not says(about, "host_side") else "code-exec"


def _of_path(param: ToolParam, summary: str) -> list[str]:
    verbs = {"file-write": "writes", "file-read": "reads"}
    if says(summary, "not_a_file") and not says(param.description, "path"):
        return []
    for text in (_first_claim(param.description), param.name, summary):
        if found := [kind for kind, cue in verbs.items() if says(text, cue)]:
            return found
    return ["file-write"] if says(summary, "makes_a_file") else list(verbs)


def _of_address(param: ToolParam, summary: str) -> list[str]:
    if says(f"{param.name} {param.description}", "filter") or "storage" in found_in(
        summary, "subject"
    ):
        return []
    return ["network-read" if says(summary, "requests") else "navigate"]
