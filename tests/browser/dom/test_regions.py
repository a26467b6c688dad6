"""Regions from runs are those that labelling each pixel gives."""

import numpy as np
import pytest
from scipy import ndimage

from harness.browser.dom.regions import Regions


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("density", [0, 0.1, 0.45, 0.6, 0.9, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (47, 61)])
def test_regions_agree_with_scipy(shape, density, corners):
    mask = np.random.default_rng(1).random(shape) < density
    labels, _ = ndimage.label(mask, ndimage.generate_binary_structure(2, 1 + corners))
    expected = [
        ((x.start, y.start, x.stop, y.stop), own.sum(axis=1).tolist(), own.sum(axis=0).tolist())
        for label, (y, x) in enumerate(ndimage.find_objects(labels), 1)
        for own in [labels[y, x] == label]
    ]
    regions = Regions(mask, corners=corners).at_least(1, 1)
    found = [(each.box, each.row_sums().tolist(), each.column_sums().tolist()) for each in regions]
    assert found == expected
