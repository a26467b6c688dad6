"""What a listed tool can do, by its parameters and by the verbs and objects of its claims."""

import re
from collections.abc import Iterator

from harness.review.claims import Claim, claims_in, claims_of
from harness.review.cues import found_in, in_english, is_named, matching, says, verbs_of
from harness.review.toollist import ListedTool, ToolParam, words

# Each class, and the parameters that grant it ("" for the tool as a whole).
Grants = dict[str, list[str]]

_RUNNING = {"page-eval", "code-exec"}
# With this share of its tools about a browser, a list's `text` or `script` is the page's.
_BROWSER_SHARE = 0.1
_PLAYING = {"input", "screenshot", "dom-read"}
_FILE_ADDRESS = re.compile(r"\bfile:(?:\S| or | UR[IL])")


def classify(tools: list[ListedTool]) -> list[Grants]:
    """Each tool's classes. Nothing is granted to a tool that cannot be classed."""
    of_browser = sum(says(in_english(tool.description), "browser") for tool in tools)
    in_browser = of_browser >= _BROWSER_SHARE * len(tools)
    return [_Reading(tool, in_browser).grants() for tool in tools]


class _Reading:
    """One tool, as the review understands it."""

    def __init__(self, tool: ListedTool, in_browser: bool) -> None:
        self.tool = tool
        self.params = [param for param in tool.params if param.path]
        self.in_browser = in_browser or any(is_named(p.name, "of_browser") for p in self.params)
        self.gist, *self.later = claims_of(tool)
        self.about = f"{self.gist.text} {in_english(tool.description)[:300]}"
        # A tool without a schema may take anything.
        self.takes_text = any(param.is_free_text for param in tool.params)
        self.has_store = self.gist.says("store") or any(
            is_named(param.name, "store") for param in self.params
        )

    def grants(self) -> Grants:
        if self.tool.built_in is not None:
            return {kind: [""] for kind in self.tool.built_in}
        grants: Grants = {}
        for param in self.params:
            for kind in self._of_param(param):
                grants.setdefault(kind, []).append(param.path.removesuffix("[]"))
        told = list(self._of_claim(self.gist, grants))
        for claim in self.later:
            if not told and not grants and not self._is_service():
                # A passing remark must not make an unknown tool look like a player's.
                playing = _PLAYING - ({"dom-read"} if claim.says("page_side") else set())
                told += [kind for kind in self._of_claim(claim, grants) if kind not in playing]
            elif self.takes_text and claim.text.lower().startswith(("run", "execut")):
                told += self._of_running(claim, grants)
        if self.takes_text and _FILE_ADDRESS.search(self.tool.description):
            told.append("file-read")
        for kind in told:
            grants.setdefault(kind, [""])
        return grants or ({"service": [""]} if self._is_service() else {})

    def _is_service(self) -> bool:
        return self.has_store or (bool(self.gist.verbs) and self.gist.says("service"))

    def _of_claim(self, claim: Claim, grants: Grants) -> Iterator[str]:
        yield from found_in(claim.text, "subject")
        running = self._of_running(claim, grants)
        yield from running
        looks = claim.does("look", "search", "fetch")
        if self._acts(claim, grants):
            yield "input"
        elif looks and not running and not grants.keys() & _RUNNING and not self.has_store:
            seen = found_in(claim.text, "looked_at")
            if self.in_browser and not grants.keys() & {"file-read"}:
                seen += found_in(claim.text, "looked_at_in_browser")
            yield from (k for k in seen if k != "dom-read" or not claim.says("not_the_page"))
        if (
            self.takes_text
            and claim.says("browser_agent")
            and claim.verbs not in ({"look"}, {"stop"})
        ):
            yield from ("navigate", "dom-read", "input")
        yield from self._of_reaching(claim, grants)
        if claim.says("file") and self.takes_text and not (self.has_store or grants or running):
            yield from _file_access(claim)

    def _acts(self, claim: Claim, grants: Grants) -> bool:
        opening = claim.text.split()[:6]
        if self.has_store or (claim.says("service") and not self.in_browser):
            return False
        on_screen = self.in_browser or bool(grants) or claim.says("on_screen")
        if claim.says("acts_anywhere") and not on_screen:
            return False
        return says(" ".join(opening), "acts") and "look" not in verbs_of(opening[0])

    def _of_running(self, claim: Claim, grants: Grants) -> list[str]:
        """Whatever its parameters are called, a tool that says that it runs something does."""
        if grants.keys() & _RUNNING or claim.says("query_language"):
            return []
        if claim.does("run") and claim.says("runnable") and self.takes_text:
            return [self._where_code_runs(self.about)]
        runs = (
            (claim.does("install") and claim.says("installable"))
            or (claim.does("start") and claim.says("startable"))
            or (claim.does("build", "run") and claim.says("buildable") and not self.has_store)
            or (claim.says("terminal") and not claim.does("look"))
        )
        return ["code-exec"] if runs and self.takes_text else []

    def _of_reaching(self, claim: Claim, grants: Grants) -> Iterator[str]:
        """Whether it goes out to an address, or with a search, that the caller chooses."""
        has_address = "navigate" in grants
        reads = claim.does("look", "fetch", "copy") and not claim.says("makes_a_file")
        if has_address and reads and claim.says("page_content") and not self.has_store:
            yield "dom-read"
        if not self.takes_text or self.has_store:
            return
        goes = claim.does("search", "fetch", "open", "download")
        if claim.says("web_search") or (claim.says("web") and goes):
            yield "navigate"
            if claim.does("fetch") and not claim.does("search") and claim.says("page_content"):
                yield "dom-read"
        elif claim.says("request") and not claim.does("look") and not claim.says("filter"):
            yield "navigate"
        elif claim.does("search", "download") and not grants:
            is_here = any(map(claim.says, ("kept_here", "file", "page_side", "service")))
            if not is_here and not found_in(claim.text, "looked_at"):
                yield "navigate"

    def _of_param(self, param: ToolParam) -> Iterator[str]:
        name, gist = param.name, self.gist
        yield from matching(name, "granting")
        if is_named(name, "launch") or (is_named(name, "arguments") and gist.says("launches")):
            yield "code-exec"
        elif param.is_free_text:
            yield from self._of_text(param)
        elif param.choices and is_named(name, "address"):
            yield from self._of_address(param)
        elif is_named(name, "mode") and not self.has_store:
            for choice in param.choices:
                yield from matching(words(str(choice)), "choice")
        places_a_thing = gist.does("write", "manage") and not (self.in_browser or gist.says("acts"))
        if is_named(name, "point") and not (
            gist.does("look") or gist.says("window") or places_a_thing
        ):
            yield "input"

    def _of_text(self, param: ToolParam) -> list[str]:
        name, said, gist = param.name, in_english(param.description), self.gist
        about = f"{said} {self.about}"
        if is_named(name, "mode") and says(about, "devtools"):
            return ["page-eval"]
        if is_named(name, "command") and not (gist.says("acts") and not says(about, "host_side")):
            return [] if gist.verbs == {"stop"} else ["code-exec"]
        if self._is_code(name, said):
            is_page_code = is_named(name, "page_code") and not says(about, "host_side")
            return ["page-eval" if is_page_code else self._where_code_runs(f"{name} {about}")]
        is_address = is_named(name, "address") or param.schema.get("format") in ("uri", "url")
        is_address |= says(said[:40], "address") and is_named(name, "host")
        found = self._of_address(param) if is_address else []
        if self._is_host_path(name, said, is_address):
            found += self._of_path(param)
            found += ["navigate"] * (not is_address and says(f"{said} {gist.text}", "address"))
        if found:
            return found
        if (
            is_named(name, "search")
            and gist.does("search", "look")
            and not gist.says("not_the_page")
        ):
            in_page = self.in_browser and (name != "query" or gist.says("page_side"))
            if in_page or (name in ("selector", "xpath") and not self.has_store):
                return ["dom-read"]
        return ["input"] if is_named(name, "key") and says(about, "keyboard") else []

    def _is_code(self, name: str, said: str) -> bool:
        if is_named(name, "path") or is_named(name, "not_code"):
            return False
        if says(said, "code") or "=>" in said:
            return not says(said[:60], "query_language") or self.gist.says("runnable")
        if not is_named(name, "code"):
            return False
        if self.gist.does("run") and self.gist.says("runnable"):
            return True
        is_label = is_named(name, "weak_code") or says(f"{name} {said}", "label")
        return not is_label and not says(f"{said} {self.gist.text}", "query_language")

    def _where_code_runs(self, about: str) -> str:
        """Code is the host's, which is the worse case, unless something puts it in a page."""
        in_page = says(about, "page_side") or (self.in_browser and says(about, "javascript"))
        return "page-eval" if in_page and not says(about, "host_side") else "code-exec"

    def _is_host_path(self, name: str, said: str, is_address: bool) -> bool:
        if is_named(name, "working_folder") or says(f"{name} {said[:80]}", "not_a_file"):
            return False
        if self.has_store or is_address:
            return says(f"{name} {said}", "on_host") and says(f"{name} {said}", "file")
        if says(claims_in(said)[0].text, "path") and not is_named(name, "not_code"):
            return True
        if self.gist.says("not_a_file"):
            return False
        is_place = is_named(name, "place") and not says(said, "page_side")
        return is_named(name, "path") or (is_place and self.gist.says("file"))

    def _of_path(self, param: ToolParam) -> list[str]:
        own, gist = claims_in(param.description)[0], self.gist
        # What a parameter says of itself counts only where it is a verb: `the file to save`.
        if found := _file_access(own) or _file_access(claims_in(param.name)[0]):
            return found
        if gist.does("write") and not gist.does("look", "load", "copy") and gist.says("file"):
            return ["file-write"]
        for cue, kind in (("output", "file-write"), ("input", "file-read")):
            if says(param.name, cue):
                return [kind]
        if gist.says("makes_a_file") and self.in_browser:
            return ["file-write"]
        return _file_access(gist) or ["file-read", "file-write"]

    def _of_address(self, param: ToolParam) -> list[str]:
        is_filter = says(f"{param.name} {in_english(param.description)[:60]}", "filter")
        return [] if is_filter or "storage" in found_in(self.gist.text, "subject") else ["navigate"]


def _file_access(claim: Claim) -> list[str]:
    reads = claim.does("look", "load", "search", "copy", "open", "send", "run", "install")
    return ["file-read"] * reads + ["file-write"] * claim.does("write", "copy", "download")
