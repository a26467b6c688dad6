"""The DOM view's version. A view that tells more is another permission, with its own boards."""

from harness.manifest.model import Manifest

# Raise it whenever the same page gets another list. Release 0.1 stored no version.
VIEW_VERSION = 2


def with_todays_view(manifest: Manifest) -> Manifest:
    """The manifest as a new run plays it, whichever view it was written for."""
    seen = manifest.observation
    if not seen.dom:
        return manifest
    dom = seen.dom.model_copy(update={"view": VIEW_VERSION, "labels": seen.dom.labels or None})
    # Built anew, as a copy would carry over what the old one has cached.
    fields = {name: getattr(seen, name) for name in type(seen).model_fields}
    observation = type(seen).model_validate(fields | {"dom": dom})
    return manifest.model_copy(update={"observation": observation})


def has_earlier_view(manifest: Manifest) -> bool:
    """Whether it was stored with a view that this Fogbox does not make."""
    dom = manifest.observation.dom
    return dom is not None and dom.view != VIEW_VERSION


def has_labels(manifest: Manifest) -> bool:
    return bool(manifest.observation.dom and manifest.observation.dom.labels)


def sights_to_take(manifest: Manifest) -> list[str]:
    """What a game is asked for. Today's view never goes out under an earlier one's fingerprint."""
    names = list(manifest.observation.sights)
    if has_earlier_view(manifest):
        return [name for name in names if name != "dom"]
    return names + ["labels"] * has_labels(manifest)
