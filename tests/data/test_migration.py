"""Projects in format 1 open whole.

Never write the files in format-1/ again: they stand for what people have saved. Commit a4d3324
made each, and the JSON beside it, which says what that version read from it after each edit.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from iserca.annotations.fold import ASIDE
from iserca.data import edit_codec
from iserca.data.project import Project
from iserca.disk.database import Database
from iserca.edits import Link, Settings, Setup, parts
from iserca.errors import InputError
from iserca.features.defaults import Offer
from iserca.features.pretrained.models import ENGLISH
from iserca.saved import open_project
from iserca.session import encoder_switch
from iserca.session.session import Session
from iserca.snapshot import Origin

FOLDER = Path(__file__).with_name("format-1")
RECORDED = sorted(path.stem for path in FOLDER.glob("*.json"))


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: Path(shutil.copy(FOLDER / f"{name}.iserca", tmp_path))


def recorded(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def asserted(annotations):
    """In format 1's terms, where the rows that a group was seen in were part of its set."""
    places = np.maximum(annotations.group_of, annotations.seen_in)
    groups = annotations.groups.values()
    return {
        "sets": sorted([np.flatnonzero(places == g.id).tolist(), g.name] for g in groups),
        "pairs": sorted([*pair, same] for pair, same in annotations.pairs.items()),
        "aside": np.flatnonzero(annotations.group_of == ASIDE).tolist(),
    }


@pytest.mark.parametrize("name", RECORDED)
def test_every_undo_step_asserts_what_it_did(name, copy_of):
    path, expected = copy_of(name), recorded(name)
    Project.open(path).close()
    with Project.open(path) as project:
        session = Session(project, scratch=True)
        assert (project.database.format, session.cursor) == (2, expected["cursor"])
        assert session.purity_history.at(1)
        for cursor, state in enumerate(expected["states"]):
            session.move_to(cursor)
            assert asserted(session.annotations) == state


@pytest.mark.parametrize("name", RECORDED)
def test_cells_roles_and_features_stay_with_no_model_at_hand(name, copy_of, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no models"))
    expected = recorded(name)
    with Project.open(copy_of(name)) as project:
        assert project.dataset.cells([0, project.dataset.n_rows - 1]) == expected["cells"]
        setups = [edit for edit in parts(project.start, *project.edits) if isinstance(edit, Setup)]
        assert [setup.roles for setup in setups] == expected["roles"]
        for setup, features in zip(setups, expected["features"], strict=True):
            np.testing.assert_allclose(project.features(setup).X[::5, :6], features, atol=1e-3)


def test_a_project_with_every_kind_of_column_opens_and_takes_edits(copy_of):
    with Project.open(copy_of("mixed")) as project:
        dataset = project.dataset
        assert dataset.cells([1, 9], ["id", "weight", "note"]) == [
            ["001", "1,5", "a sour green pear"],
            ["009", "9.5", "a sour green pear too"],
        ]
        assert dataset.numbers("weight")[[1, 9]].tolist() == [1.5, 9.5]
        assert dataset.pictures([9])[0].tolist() == [[90] * 4] * 4
        assert (len(project.edits), project.cursor, project.n_first) == (12, 11, 8)
        assert project.setup.settings == Settings(seed=7)
        features = project.features(project.setup)
        assert set(features.sources) == {"weight", "side", "note", "vector", "photo"}
        np.testing.assert_allclose(features.of(dataset), features.X, atol=1e-5)
        assert project.features(project.edits[11]).X.tolist() == [[row, 1] for row in range(10)]
        project.save_edits(11, [Link(0, 3, True)], 12)


def test_a_reader_gets_the_same_edits_and_leaves_the_file_alone(copy_of):
    path = copy_of("table")
    before = path.read_bytes()
    with Project.open(path, read_only=True) as reader:
        assert path.read_bytes() == before
    with Project.open(path) as writer:
        assert edit_codec.encode(reader.edits) == edit_codec.encode(writer.edits)


def test_a_row_that_only_carried_a_name_is_not_given(copy_of):
    saved = open_project(copy_of("texts"))
    with saved.project:
        assert np.flatnonzero(saved.grouping().origin == Origin.GIVEN).tolist() == [1, 3]
        assert list(saved.labeler.names()[:4]) == ["football", "baking"] * 2
        assert saved.session.result.grouped.by_newer_learner


def test_a_migration_that_fails_leaves_the_file_as_it_was(copy_of, monkeypatch):
    path, set_fact = copy_of("table"), Database.set_fact
    before = path.read_bytes()

    def fail_at_the_last_write(database, name, value):
        if name == "history":
            raise InputError("The disk is full.")
        set_fact(database, name, value)

    with monkeypatch.context() as patch:
        patch.setattr(Database, "set_fact", fail_at_the_last_write)
        with pytest.raises(InputError, match="disk is full"):
            Project.open(path)
    assert path.read_bytes() == before
    Project.open(path).close()


@pytest.mark.parametrize("name", ["mixed", *RECORDED])
def test_an_old_project_takes_an_encoder_and_keeps_its_groups(copy_of, name):
    with Project.open(copy_of(name)) as project:
        session = Session(project)
        before = asserted(session.annotations)
        likes = dict.fromkeys(encoder_switch.listed_names(session), np.zeros(384))
        encoder_switch.switch(session, Offer(ENGLISH, tuple(session.setup.roles), True), likes)
        assert asserted(session.annotations) == before
        assert all(group.like is None for group in session.annotations.groups.values())
