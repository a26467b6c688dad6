"""Maps from an element's own flat plane to the screen, as 3x3 projective matrices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from harness.browser.dom.page import Json

Plane = NDArray[np.float64]
Rect = Sequence[float]
# a, b, c, d, g, h: an offset (u, v) from a point lands (au + cv, bu + dv) / (1 + gu + hv) from it.
Warp = tuple[float, ...]

NEAR_ZERO = 1e-6  # Under this, a plane is seen edge-on and cannot be inverted.


def plane_of(model: Json) -> Plane | None:
    """The plane of a `DOM.getBoxModel` answer, or None for one seen edge-on."""
    corners = np.array(model["border"], float).reshape(4, 2)
    size = np.array([model["width"], model["height"]], float)
    # The size comes rounded, so sides that agree with it are the more exact measure.
    sides = np.hypot(*(corners[[1, 3]] - corners[0]).T)
    size = np.where(abs(sides - size) < 1, sides, size)
    rows = []
    for (u, v), (x, y) in zip(size * [[0, 0], [1, 0], [1, 1], [0, 1]], corners, strict=True):
        rows += [[u, v, 1, 0, 0, 0, -u * x, -v * x], [0, 0, 0, u, v, 1, -u * y, -v * y]]
    try:
        plane = np.append(np.linalg.solve(rows, corners.ravel()), 1).reshape(3, 3)
    except np.linalg.LinAlgError:
        return None
    return plane if abs(np.linalg.det(plane)) > NEAR_ZERO else None


def shift(x: float, y: float) -> Plane:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def project(plane: Plane, rects: NDArray[np.float64]) -> NDArray[np.float64]:
    """The screen bounds of each left, top, width, height."""
    corners = rects[:, None, :2] + rects[:, None, 2:] * [[0, 0], [1, 0], [1, 1], [0, 1]]
    landed = corners @ plane[:, :2].T + plane[:, 2]
    points = landed[..., :2] / np.maximum(landed[..., 2:], NEAR_ZERO)
    low = points.min(axis=1)
    return np.hstack([low, points.max(axis=1) - low])


def warp_at(plane: Plane, rect: Rect) -> Warp | None:
    """How the plane bends around the middle of a screen rectangle; None where it does not."""
    x, y = rect[0] + rect[2] / 2, rect[1] + rect[3] / 2
    u, v, w = np.linalg.solve(plane, [x, y, 1])
    local = shift(-x, -y) @ plane @ shift(u / w, v / w)
    (a, c, _), (b, d, _), (g, h, _) = (local / local[2, 2]).tolist()
    warp = (*(round(part, 4) for part in (a, b, c, d)), round(g, 6), round(h, 6))
    return None if warp == (1, 0, 0, 1, 0, 0) else warp
