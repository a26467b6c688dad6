"""The lines of `model.jsonl`. A long `request` is stored as `request_part` and `request_hash`."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from harness.base.jsonvalues import canonical_json
from harness.records.parts import PartReader, PartWriter

Entry = dict[str, Any]

_IN_ITS_PLACE = ("request_part", "request_hash")


def request_hash(entry: Mapping[str, Any]) -> str:
    """The same for equal requests, however they are stored."""
    if "request" not in entry:
        return str(entry.get("request_hash"))
    return hashlib.sha256(canonical_json(entry["request"]).encode()).hexdigest()


def without_request(entry: Mapping[str, Any]) -> Entry:
    kept = {name: value for name, value in entry.items() if name != "request"}
    return kept | {"request_hash": request_hash(entry)}


def as_stored(entry: Mapping[str, Any], parts: PartWriter) -> Mapping[str, Any]:
    reference = "request" in entry and parts.put([json.dumps(entry["request"])])
    return without_request(entry) | {"request_part": reference} if reference else entry


def checked(value: Any, parts: PartReader) -> Entry:
    """As it is stored. Raises `ValueError` if its request could not be had."""
    if "request_part" in (entry := dict(value)):
        parts.check(entry["request_part"])
    return entry


def with_request(value: Any, parts: PartReader) -> Entry:
    if "request_part" not in (entry := dict(value)):
        return entry
    match parts.pieces(entry["request_part"]):
        case [str(text)]:
            kept = {name: value for name, value in entry.items() if name not in _IN_ITS_PLACE}
            return kept | {"request": json.loads(text)}
    raise ValueError("not a request")
