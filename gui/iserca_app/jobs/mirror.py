"""A Labeler that mirrors the window's edits, and turns its results into updates."""

import numpy as np

from iserca.cancel import cancel_when
from iserca.data.project import Project
from iserca.edits import Role
from iserca.features.keywords import GroupWords
from iserca.projection import layout
from iserca.saved import labeler_for
from iserca.session.result import Asked, Grouped
from iserca.snapshot import Group
from iserca_app.jobs.layouts import Layouts
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.scoring import PurityScorer

_MOST_GAPS = 200


class Mirror:
    def __init__(self, basis: Basis) -> None:
        roles = basis.setup.roles
        # Loading is never canceled, or quick edits would keep it from ever finishing.
        with cancel_when(lambda: False), Project.open(basis.project, read_only=True) as project:
            dataset = project.first_rows(basis.n_rows)
            self.labeler, self.features = labeler_for(dataset, basis.setup, project.n_first)
            truth = basis.setup.truth
            classes = dataset.classes(truth)[0] if truth else None
            self._words = GroupWords(dataset, roles) if Role.TEXT in roles.values() else None
            self._is_readable = [
                roles[name] == Role.FEATURE and not dataset.column(name).common_scale
                for name in self.features.sources
            ]
        self.X = self.features.X
        self.layouts = Layouts(self.labeler, self.features)
        self.scorer = PurityScorer(self.labeler, truth, classes)
        self._spreads = self.X[layout.survey(len(self.X), 1000)].std(axis=0, dtype=np.float64)

    def asked(self) -> Asked:
        question = self.labeler.question()
        gaps: dict[str, float] = {}
        if question:
            apart = abs(self.X[question.row] - self.X[question.other])
            apart = np.divide(apart, self._spreads, np.zeros(len(apart)), where=self._spreads > 0)
            for at in np.argsort(apart)[-_MOST_GAPS:]:
                gaps[self.features.sources[at]] = float(apart[at])
        return Asked(question, gaps)

    def grouped(self) -> Grouped:
        grouping = self.labeler.grouping()
        words = self._words.distinctive(grouping.labels) if self._words else {}
        keywords = {
            group.key: (*words.get(group.key, ()), *self._traits(group))
            for group in grouping.groups
        }
        agreement = self.scorer.agreement(grouping.labels)
        return Grouped(grouping, self.labeler.row_question(), keywords, agreement)

    def _traits(self, group: Group) -> list[str]:
        names, sources = self.features.names, self.features.sources
        return [
            f"{('low', 'high')[offset > 0]} {names[at]}"
            if names[at] == sources[at]
            else f"{('seldom', 'often')[offset > 0]} {names[at]}"
            for at, offset in group.traits
            if self._is_readable[at] and (names[at] == sources[at] or " = " in names[at])
        ]
