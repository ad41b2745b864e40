"""The purity that was shown after each number of edits."""

from collections.abc import Sequence
from dataclasses import asdict

from iserca.edits import Edit, Link, Setup, Source, parts
from iserca.session.result import Score
from iserca.spaces import Space

Scores = dict[Space, Score]
STALLING_LINKS = 8
_LEAST_GAIN, _HIGH_ENOUGH = 0.005, 0.95  # of purity


class PurityHistory:
    def __init__(self, stored: dict[int, dict[str, float]]) -> None:
        self._scores = {cursor: _parsed(each) for cursor, each in stored.items()}

    def at(self, cursor: int) -> Scores:
        return self._scores.get(cursor, {})

    def record(self, cursor: int, scores: Scores) -> None:
        self._scores[cursor] = scores

    def drop_after(self, cursor: int) -> None:
        self._scores = {at: scores for at, scores in self._scores.items() if at <= cursor}

    def curve(self, edits: Sequence[Edit]) -> list[tuple[int, Scores]]:
        """Scores against the latest truth, by the number of answers. The start is `edits[0]`."""
        points, truth, n_answers = [], None, 0
        for cursor, edit in enumerate(edits):
            for part in parts(edit):
                if isinstance(part, Setup):
                    truth = part.truth
                elif cursor:
                    n_answers += 1
            if cursor in self._scores:
                points.append((truth, n_answers, self._scores[cursor]))
        return [(count, scores) for scored, count, scores in points if scored == truth]

    def links_stall(self, edits: Sequence[Edit], cursor: int) -> bool:
        """Whether the last edits were all drawn links, and left a poor purity no higher."""
        start = cursor - STALLING_LINKS
        before, now = (self.at(at).get(Space.ISERCA) for at in (start, cursor))
        if not before or not now or now.p7 >= min(before.p7 + _LEAST_GAIN, _HIGH_ENOUGH):
            return False
        return all(
            isinstance(e, Link) and e.stamp.source == Source.DRAWN for e in edits[start:cursor]
        )

    def stored(self) -> dict[int, dict[str, float]]:
        return {
            cursor: {f"{s} {k}": float(p) for s in scores for k, p in asdict(scores[s]).items()}
            for cursor, scores in self._scores.items()
        }


def _parsed(stored: dict[str, float]) -> Scores:
    return {
        space: Score(stored[f"{space} p1"], stored[f"{space} p7"])
        for space in Space
        if {f"{space} p1", f"{space} p7"} <= stored.keys()
    }
