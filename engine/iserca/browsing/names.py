"""Finds a group from any part of its name."""

from collections.abc import Mapping
from difflib import get_close_matches

from iserca.annotations.groups import name_key


def matching(typed: str, names: Mapping[int, str]) -> list[int]:
    """Keys of the names that hold every typed word, or else of those that are a slip away.

    The name itself comes first, then those whose words start so. Ties keep the order given.
    """
    wanted = name_key(typed).casefold()
    spelled = {key: name_key(name).casefold() for key, name in names.items()}

    def rank(key: int) -> tuple[bool, ...]:
        starts = all(f" {word}" in f" {spelled[key]}" for word in wanted.split())
        return names[key] != typed.strip(), spelled[key] != wanted, not starts

    found = [key for key in names if all(word in spelled[key] for word in wanted.split())]
    if not found:
        close = get_close_matches(wanted, spelled.values(), cutoff=0.85)
        found = [key for key in names if spelled[key] in close]
    return sorted(found, key=rank)
