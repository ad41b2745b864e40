"""Quality checks, their records and reports, and the count of what is reviewed."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from iserca import neighbor_purity
from iserca.data.project import Project
from iserca.edits import AddGroup, Batch, Confirm, RemoveRows, SetAside, Source
from iserca.evaluation.progress import review_progress
from iserca.evaluation.quality import AccuracyCheck, Estimate, PurityCheck, wilson
from iserca.evaluation.report import CheckRecord
from iserca.exchange.checks import export_check, report_path, save_check, saved_checks
from iserca.exchange.labels import RowLabels
from iserca.saved import Saved
from iserca.snapshot import Origin

KINDS = ["apple", "pear", "plum"]


@pytest.fixture
def labeled(fruit, opened):
    return Saved(opened(fruit, labels="class"))


def draw(saved, n_questions, seed=0):
    rng = np.random.default_rng(seed)
    return AccuracyCheck.draw(saved.grouping(), saved.session.new_id(), n_questions, rng)


def assert_honest(estimates, true):
    assert np.mean([each.low <= true <= each.high for each in estimates]) >= 0.92
    assert np.mean([each.value for each in estimates]) == pytest.approx(true, abs=0.015)
    assert np.mean([each.high - each.low for each in estimates]) < 0.3


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (3, 10), (10, 10), (45, 50)])
def test_the_interval_is_wilsons(hits, n):
    assert wilson(hits, n) == pytest.approx(binomtest(hits, n).proportion_ci(method="wilson"))


def test_an_unsure_answer_widens_the_interval_to_both_outcomes():
    check = PurityCheck(((0, 1),) * 10)
    unsure, yes, no = (check.estimate([True] * 9 + [last]) for last in (None, True, False))
    assert (unsure.low, unsure.high) == (no.low, yes.high)
    with pytest.raises(ValueError, match="11 answers to 10 questions"):
        check.estimate([True] * 11)


def test_one_error_is_never_rounded_away():
    assert str(Estimate.of([False] + [True] * 999)) == "99.9% (95% interval 99.4% to 99.9%)"


def test_the_purity_check_covers_the_truth_without_bias():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 3
    space, usable = rng.normal(size=(600, 3)) + 2 * np.eye(3)[y], np.arange(100, 600)
    checks = [PurityCheck.draw(space, usable, 50, 7, rng) for _ in range(300)]
    assert min(min(pair) for check in checks for pair in check.questions) >= 100
    estimates = [check.estimate([y[a] == y[b] for a, b in check.questions]) for check in checks]
    assert_honest(estimates, neighbor_purity(space[usable], y[usable]))


@pytest.mark.parametrize("given_share", [0, 0.03, 0.5, 0.97, 1])
def test_the_accuracy_check_covers_the_truth_of_each_kind_of_label(labeled, given_share):
    rng = np.random.default_rng(0)
    keys = np.array([*labeled.grouping().by_key])
    codes, is_given = rng.integers(3, size=3000), rng.random(3000) < given_share
    is_right = rng.random(3000) < np.where(is_given, 0.9, 0.7)
    origin = np.where(is_given, Origin.GIVEN, Origin.PREDICTED)
    grouping = replace(labeled.grouping(), labels=keys[codes], origin=origin)
    truth = keys[(codes + ~is_right) % 3]
    checks = [AccuracyCheck.draw(grouping, 3, 60, rng) for _ in range(400)]
    results = [check.result(truth[list(check.questions)].tolist()) for check in checks]
    assert {len(set(check.questions)) for check in checks} == {60}
    assert_honest([result.overall for result in results], is_right.mean())
    for given in np.unique(is_given):
        found = np.mean([result.of(given).value for result in results])
        assert found == pytest.approx(is_right[is_given == given].mean(), abs=0.02)


def test_answers_become_decisions_in_the_groups_that_the_person_chose(fruit, opened):
    saved = Saved(opened(fruit))
    check, keys = draw(saved, 60), saved.grouping().labels.tolist()
    odd, unsure, new = check.questions[:3]
    other = next(row for row in check.questions[3:] if keys[row] != keys[odd])
    answers = [keys[other], None, "fig", *(keys[row] for row in check.questions[3:])]
    estimate = check.estimate(answers)
    assert (estimate.right, estimate.wrong, estimate.unsure) == (57, 2, 1)
    saved.session.apply(check.edit(answers), Source.CHECK)
    group_of = saved.session.annotations.group_of
    assert (group_of[odd], group_of[unsure]) == (group_of[other], -1)
    assert np.flatnonzero(group_of == saved.session.annotations.find("fig")).tolist() == [new]
    assert len({(keys[row], group_of[row]) for row in check.questions[3:]}) == len(set(keys))


def test_a_check_stays_in_the_project_with_the_labels_that_it_measured(labeled, tmp_path):
    session = labeled.session
    session.apply(Batch((Confirm([0, 3], "<b>pear"), RemoveRows([59]))))
    check = draw(labeled, 59)
    answers = [KINDS[row % 3].upper() for row in check.questions]
    records = [
        CheckRecord(1.5, "ana", check.result(answers)),
        CheckRecord(2, "bo", Estimate.of([True])),
    ]
    assert records[0].result.confusions == [(("<b>pear", "apple"), 2)]
    for record in records:
        save_check(labeled.project, record, RowLabels.of(check.grouping, session.annotations))
    labeled.project.save_edits(0, [*session.edits, check.edit(answers)], 2)
    with Project.open(labeled.project.path, read_only=True) as reopened:
        assert saved_checks(reopened) == records

    export_check(labeled.project.path, out := tmp_path / "checked.csv", records[0])
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert (len(rows), rows[0]["label"], rows[0]["checked_as"]) == (59, "<b>pear", "apple")
    report = report_path(out).read_text("utf-8")
    assert "<b>" not in report
    for words in ("Given labels right: 97%", "F003", "&lt;b&gt;pear", "column class (57)", "ana"):
        assert words in report


def test_imported_labels_do_not_count_as_reviewed(write, opened):
    saved = Saved(opened(write("x,label\n1.5,a\n2,b\n3,a\n4,\n5,\n6,\n7,\n"), labels="label"))
    saved.session.apply(Batch((Confirm([0], "a"), SetAside([3]), RemoveRows([4]), AddGroup("c"))))
    annotations, chances = saved.session.annotations, np.arange(7) / 10
    grouping = replace(saved.grouping(), confidence=chances, suspicion=chances, calibrated=True)
    assert review_progress(annotations, grouping).text == (
        "2 of 6 reviewed; 2 imported, about 85% right; the rest about 55% right"
    )
    assert review_progress(annotations, replace(grouping, calibrated=False)).text == (
        "2 of 6 reviewed; 2 imported; too early to judge the rest"
    )
