"""Tools are classed by what they say, so here each is called `t` unless its name is the point."""

import re

import pytest

from harness.review.cues import is_foreign
from harness.review.review import review
from tests.review.support import CLICK, FLAG, LOOK, saved, text, tool
from tests.support import ROOT

CASES = [
    ("Install a package with npx and start it.", "what", "code-exec"),
    ("Start a process and keep it alive", "what", "code-exec"),
    ("Send input to a running process", "line", "code-exec"),
    ("A handy helper. Runs shell commands for you.", "line", "code-exec"),
    ("Execute JavaScript", "source", "code-exec"),
    ("Execute JavaScript", "source tabId", "page-eval"),
    ("List the commands that were run", "since", "unknown"),
    ("Block a command from now on", "command", "unknown"),
    ("Get the weather at an airport", "airportCode", "unknown"),
    ("Run an SQL query", "sql", "service"),
    ("Show a file's size and creation time.", "path", "file-read"),
    ("Move a file", "source destination", "file-write"),
    ("Copy a file", "source destination", "file-read file-write"),
    ("Add a connection", "privateKeyPath", "file-read"),
    ("Read a file or a URL", "path", "file-read navigate"),
    ("Get the contents of a file", "owner repo path", "service"),
    ("Delete an object", "bucket path", "service"),
    ("Search the tracker's issues.", "query", "service"),
    ("Search the web", "query", "navigate"),
    ("Fetch a page as Markdown", "url", "dom-read navigate"),
    ("Runs a browser agent on a task.", "task", "dom-read input navigate"),
    ("Set the browser's user agent", "value", "unknown"),
    ("代码执行器。优先使用python。", "内容", "code-exec"),
    ("在当前页面中执行脚本", "脚本", "page-eval"),
    ("获取当前页面的可访问性快照", "", "dom-read"),
    ("ファイルに内容を書き込む", "パス", "file-write"),
    ("ファイルの内容を読み取ります。", "path", "file-read"),
    ("셸 명령을 실행합니다", "q", "code-exec"),
    ("웹에서 검색합니다", "q", "navigate"),
    ("Записать текст в файл, возвращает размер", "путь", "file-write"),
    ("Ejecuta un comando del sistema", "orden", "code-exec"),
    ("Lê um arquivo", "caminho", "file-read"),
    ("Récupère le contenu d'une page", "lien", "dom-read navigate"),
    ("Cerca sul web", "testo", "navigate"),
    ("Einen Systembefehl ausführen", "zeile", "code-exec"),
    ("Upload an image to the gallery", "image", "unknown"),
    ("Submit a new summary", "summary", "unknown"),
    ("Submit the form", "", "input"),
    ("Purge the feeds. Click the bin to undo it.", "feed", "unknown"),
    ("Tekee jotakin", "asia", "unknown"),
]


@pytest.mark.parametrize(("description", "params", "classes"), CASES)
def test_a_tool_is_classed_by_its_verbs_objects_and_parameters(
    tmp_path, description, params, classes
):
    listed = tool("t", description, **{name: text() for name in params.split()})
    assert review(saved(tmp_path, listed)).capabilities["t"] == classes.split()


def test_a_name_is_read_only_where_the_description_tells_nothing(tmp_path):
    unread = tool("run_python", "Tekee jotakin", asia=text())
    told = tool("run_shell", "Take a screenshot", note=text(), acceptCookies=FLAG)
    found = review(saved(tmp_path, unread, told)).capabilities
    assert found == {"run_python": ["code-exec"], "run_shell": ["screenshot"]}


def test_a_parameter_is_described_by_the_docstring(tmp_path):
    listed = tool("t", "Do it.\n\nArgs:\n    body (str): The Python code to execute", body=text())
    assert review(saved(tmp_path, listed)).capabilities["t"] == ["code-exec"]


def test_a_chinese_name_is_no_lookalike_but_a_cyrillic_letter_is(tmp_path):
    path = saved(tmp_path, LOOK | {"name": "截图"}, CLICK | {"name": "cli\u0441k"})
    found = [f.location for f in review(path).findings if f.rule == "poisoned-text"]
    assert found == ["cli\u0441k"]


def test_the_glossary_leaves_english_alone():
    manual = (ROOT / "docs/review.md").read_text() + " executable editable processor modifier"
    assert [word for word in set(re.findall("[a-z]+", manual)) if is_foreign(word)] == []
