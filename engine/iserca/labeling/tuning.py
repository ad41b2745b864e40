"""The model's slow parts: learned views, clusters and the kernel. They lag a little behind."""

from dataclasses import replace

import numpy as np

from iserca.annotations.answers import SOURCES
from iserca.arrays import Floats
from iserca.cancel import checkpoint
from iserca.edits import Settings, Source
from iserca.labeling import clusters as cl
from iserca.labeling.evidence import Evidence, Facts
from iserca.labeling.geometry import WEIGHTED, Geometry
from iserca.labeling.kernels import Points, squared_distances, take
from iserca.labeling.mixture import Mixture
from iserca.labeling.model import Model, Setting, training_rows
from iserca.labeling.process import Kernel, inverse_root
from iserca.metric.chunklets import find_chunklets
from iserca.metric.loop import iterate

GROWTH = 1.2  # the slow parts are refitted whenever the decisions have grown by this
N_TUNING = 300  # rows that the kernel is fitted to
MAX_COLUMNS = 256
N_STEPS, STEP = 8, 0.35  # so few that stopping early is itself a prior
FEW_COLUMNS = 30  # with more than this, most are expected not to matter and the prior loosens
START = Kernel(np.array([0.2, 0.2, 0.2, 0.2, 0.2]), np.full(5, 1.15), 0.05)
FIRMNESS = 1.0
OFFSET = 0.3


def lagging(facts: Facts) -> Facts:
    """The facts up to the latest milestone. Undo, redo and reopening all meet the same one."""
    times, count = facts.times(), 0
    while (following := int(count * GROWTH) + 1) <= len(times):
        count = following
    return facts.until(times[count - 1] if count else -1)


def tune(
    geometry: Geometry, found: list[Mixture], evidence: Evidence, settings: Settings
) -> Setting:
    rng = np.random.default_rng([settings.seed, 11])
    plain = geometry.graph.plain
    learned = (plain, plain)
    links = evidence.as_links()
    if len(links.must) + len(links.cannot):
        *_, last = iterate(
            geometry.sample, links, Settings(n_groups=settings.n_groups, seed=settings.seed)
        )
        learned = (plain.along(last.map.components.T, geometry.cells), plain)
    setting = Setting.of(geometry, learned, START, found[0], training_rows(evidence))

    likes = [group.like for group in evidence.facts.groups if group.like is not None]
    if likes:
        named = cl.named_clusters(setting.points, plain(np.array(likes)), found[0], plain.sphere)
        setting = replace(setting, clusters=named)
    elif len(evidence.links.same):
        chunklets = find_chunklets(links, rng)
        rows = np.append(
            chunklets.rows, np.setdiff1d(rng.permutation(geometry.landmarks)[:1000], chunklets.rows)
        )
        found = found + cl.learned_clusters(setting.place(rows), chunklets, settings.n_groups, rng)
        table = evidence.links[np.arange(len(evidence.links.same))[-500:]]
        first, second = setting.place(table.ends[:, 0]), setting.place(table.ends[:, 1])
        drawn = table.source == SOURCES.index(Source.DRAWN)
        some = take(setting.points, slice(None, None, len(geometry.landmarks) // 500 + 1))
        merits = np.array(
            [
                cl.link_likelihood(m(first), m(second), m(some).mean(axis=0), table.same, drawn)
                for m in found
            ]
        )
        merits[0] += cl.LOYALTY
        setting = replace(setting, clusters=found[int(merits.argmax())])

    rows = training_rows(evidence, N_TUNING)
    if len(rows) < 4:
        return setting
    trial = Model(replace(setting, rows=rows), evidence, settings.n_groups)
    cells = (np.clip(geometry.X[rows], *plain.limits) - plain.mean) * geometry.gain
    radius = np.sqrt(((geometry.cells - plain.mean) ** 2).mean(axis=0) @ geometry.gain**2) or 1
    kernel, weights = fit_kernel(
        trial.process.points, (cells / radius).astype(np.float32), trial.targets
    )
    columns = np.sort(np.argsort(-weights * (geometry.gain > 0), kind="stable")[:MAX_COLUMNS])
    axes = np.zeros((len(weights), len(columns)))
    axes[columns, np.arange(len(columns))] = (weights * geometry.gain / radius)[columns]
    weighted = replace(plain, axes=axes, sphere=False)
    return Setting.of(geometry, (learned[0], weighted), kernel, setting.clusters, setting.rows)


def fit_kernel(points: Points, cells: Floats, targets: Floats) -> tuple[Kernel, Floats]:
    """The kernel, and a factor for each column, that make the targets likeliest: Adam steps."""
    m, d = cells.shape
    targets = targets - targets.mean(axis=0)
    spread = targets.var(axis=0)
    if spread.sum() < 1e-6:
        return START, np.ones(d, np.float32)
    n_outputs = max(1, spread.sum() ** 2 / (spread**2).sum() - 1)
    parts = np.array([START.part(view, each, each) for view, each in enumerate(points)])
    v = len(parts)
    logs = np.zeros(v + 1 + d, np.float32)
    momentum, energy = np.zeros((2, len(logs)), np.float32)
    for step in range(1, N_STEPS + 1):
        checkpoint()
        shares, noise = (
            (START.weights * np.exp(logs[:v])).astype(np.float32),
            START.noise * float(np.exp(logs[v])),
        )
        weighted = cells * np.exp(logs[v + 1 :]) * float(START.rates[WEIGHTED])
        gap = np.sqrt(squared_distances(weighted, weighted))
        decay = np.exp(-gap)
        parts[WEIGHTED] = (1 + gap) * decay
        root = inverse_root(np.tensordot(shares, parts, 1) + OFFSET, noise)
        inverse = root.T @ root
        dual = inverse @ targets
        amplitude = (dual * targets).sum() / (m * n_outputs)
        pull = ((dual @ dual.T / amplitude - n_outputs * inverse) / 2).astype(np.float32)
        of_shares = np.append(shares * np.tensordot(parts, pull, 2), noise * np.trace(pull))
        pull *= -decay * shares[WEIGHTED]
        of_columns = 2 * (
            pull.sum(axis=1) @ weighted**2 - (weighted * (pull @ weighted)).sum(axis=0)
        )
        level = logs[v + 1 :].mean()
        of_columns -= (logs[v + 1 :] - level) * min(1, FEW_COLUMNS / d) + level / d
        slope = np.append(of_shares - FIRMNESS * logs[: v + 1], of_columns)
        momentum, energy = 0.6 * momentum + 0.4 * slope, 0.8 * energy + 0.2 * slope**2
        logs += STEP * momentum / np.sqrt(energy / (1 - 0.8**step) + 1e-12)
    shares = START.weights * np.exp(logs[:v])
    noise = START.noise * float(np.exp(logs[v])) / shares.sum()
    return Kernel(shares / shares.sum(), START.rates, max(noise, 0.005)), np.exp(logs[v + 1 :])
