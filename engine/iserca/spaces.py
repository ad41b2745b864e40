"""The spaces that the map can show."""

from enum import StrEnum


class Space(StrEnum):
    ORIGINAL = "Original"
    PCA = "PCA"
    RCA = "RCA"
    ISERCA = "ISERCA"  # on its two leading axes
    NEIGHBORS = "Neighbors"  # the same space, as a neighbor map

    @property
    def measured(self) -> "Space":
        """The space whose distances this map stands for."""
        return Space.ISERCA if self == Space.NEIGHBORS else self
