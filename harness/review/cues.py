"""Looks for the wording that `cues.toml` lists, after `glossary.toml` has made it English."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

MAX_TEXT = 4000
# Chinese, Japanese and Korean set no space between a word and its neighbour or its ending.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_JOINS = re.compile(r"(?:\b(?:and|or|then|to|by|for)|[,/&:])\s*(?:\w+ly\s+)?$", re.I)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def _cues() -> dict[str, dict[str, re.Pattern[str]]]:
    return {
        table: {cue: re.compile(rf"\b(?:{'|'.join(each)})\b", re.I) for cue, each in cues.items()}
        for table, cues in _read("cues.toml").items()
    }


@cache
def _glossary() -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], str]]]:
    """One pattern for all entries, the longest first, and each entry with its English word."""
    entries = [
        (entry, english)
        for english, listed in _read("glossary.toml").items()
        for entry in listed.split()
    ]
    unspaced: list[str] = []
    spaced: list[str] = []
    meanings = []
    for entry, english in sorted(entries, key=lambda pair: -len(pair[0])):
        is_unspaced = re.match(f"[{_UNSPACED}]", entry)
        ending = "" if is_unspaced else r"\w{0,20}"
        pattern = entry.replace("_", " ").replace("*", ending)
        (unspaced if is_unspaced else spaced).append(pattern)
        meanings.append((re.compile(pattern, re.I), english))
    either = rf"(?=[{_UNSPACED}])(?:{'|'.join(unspaced)})|\b(?=\w)(?:{'|'.join(spaced)})\b"
    return re.compile(either, re.I), meanings


@lru_cache(maxsize=4096)
def _meaning(word: str) -> str:
    return next(english for pattern, english in _glossary()[1] if pattern.fullmatch(word))


@lru_cache(maxsize=4096)
def in_english(text: str) -> str:
    """The text with each word that the glossary has replaced, in the order of the original."""
    text = unicodedata.normalize("NFKC", text[:MAX_TEXT]).replace("。", ". ").replace("\u2019", "'")
    text = _glossary()[0].sub(lambda found: f" {_meaning(found[0])} ", text)
    return re.sub(rf"[ {_UNSPACED}]+", " ", text).strip()


def is_foreign(text: str) -> bool:
    return in_english(text).split() != unicodedata.normalize("NFKC", text[:MAX_TEXT]).split()


def verbs_of(claim: str, *, anywhere: bool = False) -> set[str]:
    """The kinds of a claim's first verb and of those joined to it: `list runs` does not run."""
    found = sorted(
        (match.start(), kind)
        for kind, pattern in _cues()["verb"].items()
        for match in pattern.finditer(claim[:MAX_TEXT])
    )
    return {
        kind
        for start, kind in found
        if anywhere or start == found[0][0] or _JOINS.search(claim[max(0, start - 30) : start])
    }


def says(text: str, cue: str) -> bool:
    return _cues()["said"][cue].search(text[:MAX_TEXT]) is not None


def is_named(name: str, cue: str) -> bool:
    return _cues()["name"][cue].fullmatch(name[:100]) is not None


def found_in(text: str, table: str) -> list[str]:
    return [cue for cue, pattern in _cues()[table].items() if pattern.search(text[:MAX_TEXT])]


def matching(name: str, table: str) -> list[str]:
    return [cue for cue, pattern in _cues()[table].items() if pattern.fullmatch(name[:100])]
