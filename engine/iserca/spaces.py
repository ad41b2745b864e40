"""The spaces that the map can show."""

from enum import StrEnum


class Space(StrEnum):
    ORIGINAL = "Original"
    PCA = "PCA"
    RCA = "RCA"
    ISERCA = "ISERCA"
