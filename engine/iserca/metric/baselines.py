"""The spaces that the paper compares ISERCA with."""

import numpy as np

from iserca.links import Links
from iserca.metric.chunklets import find_chunklets
from iserca.metric.linear_map import LinearMap
from iserca.metric.rca import rca
from iserca.metric.sample import Sample


def original(sample: Sample) -> LinearMap:
    """The scaled columns that vary, in their own order and not turned."""
    alive = np.flatnonzero(sample.gain) if sample.gain.any() else np.zeros(1, int)
    components = np.zeros((len(alive), len(sample.gain)))
    components[np.arange(len(alive)), alive] = sample.gain[alive]
    return LinearMap(sample.mean, components)


def principal(sample: Sample) -> LinearMap:
    """The leading principal axes of the scaled columns: where learning starts."""
    return sample.linear_map(np.eye(len(sample.variances)))


def plain_rca(sample: Sample, links: Links) -> LinearMap:
    """RCA on the must-links alone."""
    chunklets = find_chunklets(Links(links.must, links.cannot[:0]), np.random.default_rng(0))
    return sample.linear_map(rca(sample.scaled(chunklets.rows) @ sample.basis, chunklets.ids))
