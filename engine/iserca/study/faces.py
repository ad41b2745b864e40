"""Synthetic faces, standing in for the restricted pictures of the paper's face experiment.

As in photographs, who it is and how they are lit change more pixels than their expression does.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from iserca.arrays import Floats, Ints

N_PEOPLE = 45
EXPRESSIONS = ("calm", "surprise", "laugh")
LIGHTINGS = ("left", "front", "right")
SIDE = 16
FINE = 4  # faces are drawn this much larger, then averaged down, for smooth edges
NOISE = 0.012  # of the camera, as a share of white

# From -1 to 1, left to right and top to bottom.
_Y, _X = (np.mgrid[: SIDE * FINE, : SIDE * FINE] + 0.5) / (SIDE * FINE) * 2 - 1


@dataclass(frozen=True, eq=False)
class Faces:
    """Each person once with each expression, in random order."""

    pictures: NDArray[np.uint8]  # (135, 16, 16)
    person: Ints
    expression: Ints  # positions in EXPRESSIONS
    lighting: Ints  # positions in LIGHTINGS


@dataclass(frozen=True)
class _Person:
    skin: float
    hair: float
    width: float
    hairline: float
    hair_length: float
    eye_gap: float


def draw_faces(seed: int = 0) -> Faces:
    """45 people by 3 expressions. Every lighting goes with every expression equally often."""
    rng = np.random.default_rng(seed)
    ranges = [(0.6, 0.85), (0.05, 0.5), (0.62, 0.8), (-0.75, -0.55), (-0.3, 0.9), (0.28, 0.36)]
    people = [_Person(*(rng.uniform(*one) for one in ranges)) for _ in range(N_PEOPLE)]
    person, expression = np.divmod(rng.permutation(N_PEOPLE * len(EXPRESSIONS)), len(EXPRESSIONS))
    lighting = (person + expression * (1 + person // 3 % 2)) % len(LIGHTINGS)
    pictures = [
        _photograph(_face(people[who], EXPRESSIONS[how], rng.uniform(0.8, 1.1)), light - 1, rng)
        for who, how, light in zip(person, expression, lighting, strict=True)
    ]
    return Faces(np.array(pictures), person, expression, lighting)


def _oval(x: float, y: float, width: float, height: float) -> Floats:
    """1 inside an ellipse and its mirror image across the nose, 0 outside."""
    inside: Floats = 1.0 * (np.hypot((np.abs(_X) - x) / width, (_Y - y) / height) < 1)
    return inside


def _face(person: _Person, expression: str, strength: float) -> Floats:
    """Shapes painted back to front, each with its shade."""
    surprise, laugh = (strength * (expression == one) for one in ("surprise", "laugh"))
    shapes = [
        (_oval(0, -0.05, person.width + 0.17, 1) * (person.hair_length > _Y), person.hair),
        (_oval(0, 0.05, person.width, 0.92) * (person.hairline < _Y), person.skin),
        (_oval(person.eye_gap, -0.36 - 0.12 * surprise, 0.17, 0.035), person.hair / 2),
        (_oval(person.eye_gap, -0.16, 0.11, 0.07 + 0.05 * surprise - 0.03 * laugh), 0.08),
        (_oval(0, 0.18, 0.09, 0.05), 0.7 * person.skin),
    ]
    if surprise:
        shapes.append((_oval(0, 0.57, 0.16, 0.2 * surprise), 0.1))
    elif laugh:
        grin = _oval(0, 0.4, 0.4 * laugh, 0.28 * laugh) * (_Y > 0.4)
        shapes += [(grin, 0.12), (grin * _oval(0, 0.44, 0.27, 0.09), 0.95)]
    else:
        shapes.append((_oval(0, 0.55, 0.25, 0.045), 0.2))
    face: Floats = np.full(_X.shape, 0.35)
    for shape, shade in shapes:
        face += shape * (shade - face)
    return face


def _photograph(face: Floats, side: int, rng: np.random.Generator) -> NDArray[np.uint8]:
    """Light it from a side (-1, 0 or 1), with the head slightly off center, and scale it down."""
    light = rng.uniform(0.9, 1.05) * (1 + (0.4 * side + rng.normal(0, 0.04)) * _X)
    moved = np.roll(face, tuple(rng.integers(-1, 2, size=2)), axis=(0, 1))
    small = (moved * light).reshape(SIDE, FINE, SIDE, FINE).mean(axis=(1, 3))
    picture: Floats = np.clip(small + rng.normal(0, NOISE, small.shape), 0, 1)
    return np.round(255 * picture).astype(np.uint8)
