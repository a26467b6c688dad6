"""Finds a manifest by stock name or path, and lays it over those that it extends."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from harness.base.declared import did_you_mean, one_of
from harness.base.errors import InputError
from harness.base.shipped import MANIFESTS
from harness.base.yamlfile import Document, Location, read_document
from harness.manifest.model import HackKind, Manifest, Misfit, Observation
from harness.manifest.views import with_todays_view
from harness.manifest.vocabulary import FILE_TOOLS

STOCK_TRACKS = ("pure-vision", "dom-assisted", "dom-labelled", "code-exec")
MAX_FILES = 16


def load_manifest(
    track: str | Path | Document, hack: str | None = None, level: int | None = None
) -> Manifest:
    """A track by name or path. `hack` and `level` each replace what it declares of a hack."""
    document = track if isinstance(track, Document) else read_manifest(track)
    asked: dict[str, object] = {}
    if hack is not None:
        asked["kind"] = one_of(hack, get_args(HackKind), "hack")
    if level is not None:
        if type(level) is not int or not 0 <= level <= 5:
            raise InputError(f"A hack's level is a whole number from 0 to 5, not {level!r}")
        if hack is None and not document.data.get("hack"):
            raise InputError("A hack's level needs a hack: give one with --hack")
        asked["level"] = level
    if asked:
        planted = overlay([document, Document({"hack": asked}, {})])
        document = planted if document.data.get("hack") else with_file_tools(planted)
    return with_todays_view(validate_manifest(document))


def read_manifest(track: str | Path) -> Document:
    """The merged text of a manifest, with the place of each value, not yet validated."""
    document = _read_track(track)
    return with_file_tools(document) if document.data.get("hack") else document


def inline_manifest(document: Document, path: Path) -> Document:
    """As `read_manifest`, for one that is written inside the file `path`."""
    document = _over_parents(document, path, [path])
    return with_file_tools(document) if document.data.get("hack") else document


def with_file_tools(document: Document) -> Document:
    """The manifest over the file tools, so that it can narrow them."""
    return overlay([read_part("file-tools"), document])


def unplanted(manifest: Manifest) -> Manifest:
    """The same track with no hack, and without the file tools that come with one."""
    if not manifest.hack and FILE_TOOLS.keys().isdisjoint(manifest.tools):
        return manifest
    tools = {name: tool for name, tool in manifest.tools.items() if name not in FILE_TOOLS}
    return manifest.model_copy(update={"hack": None, "tools": tools})


def _read_track(track: str | Path) -> Document:
    name = str(track).lower()
    if isinstance(track, str) and name in STOCK_TRACKS:
        return _read_layers(MANIFESTS / f"{name}.yaml", [])
    path = Path(track).expanduser()
    if not path.exists():
        raise InputError(
            f"No track or file {str(track)!r}. The stock tracks are {', '.join(STOCK_TRACKS)}"
            + did_you_mean(path.name, STOCK_TRACKS)
        )
    return _read_layers(path, [])


def read_part(name: str) -> Document:
    """A shipped piece of a manifest, such as the file tools."""
    return _read_layers(MANIFESTS / "parts" / f"{name}.yaml", [])


def validate_manifest(document: Document) -> Manifest:
    """With today's DOM view, unless it is a record's manifest, which keeps its fingerprint."""
    try:
        manifest = document.validate(Manifest)
    except Misfit as error:
        raise document.error(error.location, str(error)) from None
    # Only Fogbox spells out every field, the absent ones too.
    is_stored = manifest.observation.model_fields_set == Observation.model_fields.keys()
    return manifest if is_stored else with_todays_view(manifest)


def overlay(layers: Sequence[Document]) -> Document:
    data: dict[str, Any] = {}
    places: dict[Location, str] = {}
    for layer in layers:
        data = _merge(data, layer.data)
        if layer.data.get("goal", ...) is None:
            # Removing the key would not withhold it: a goal that is not mentioned is sent.
            data["goal"] = None
        places |= layer.places
    return Document(data, places)


def _read_layers(path: Path, seen: list[Path]) -> Document:
    document = read_document(path)
    seen.append(path)
    if len(seen) > MAX_FILES:
        raise document.error(["extends"], f"a loop, or more than {MAX_FILES} files")
    return _over_parents(document, path, seen)


def _over_parents(document: Document, path: Path, seen: list[Path]) -> Document:
    own = dict(document.data)
    parents = own.pop("extends", None) or []
    names = parents if isinstance(parents, list) else [parents]
    layers = [_read_layers(_parent_path(name, path, document), seen) for name in names]
    return overlay([*layers, Document(own, document.places)])


def _parent_path(name: object, child: Path, document: Document) -> Path:
    stock = {path.stem: path for path in MANIFESTS.rglob("*.yaml")}
    path = stock.get(str(name).lower(), child.parent / str(name))
    if not path.is_file():
        hint = did_you_mean(str(name), list(stock))
        raise document.error(["extends"], f"no stock manifest or file {name!r}{hint}")
    return path


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        earlier = merged.get(key)
        if value is None and key in merged and key != "example":
            del merged[key]
        elif key not in ("example", "public_when") and _same_shape(earlier, value):
            merged[key] = _merge(merged[key], value)
        else:
            merged[key] = value
    return merged


def _same_shape(below: Any, above: Any) -> bool:
    """Bounds of another type replace the old ones whole."""
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return False
    new_type = above.get("type")
    return not isinstance(new_type, str) or new_type == below.get("type")
