"""The offer of an encoder, and the switch to its vectors."""

import numpy as np
import pytest

from iserca.data.project import Project
from iserca.edits import AddGroup, Link, Role
from iserca.features import defaults
from iserca.features.pretrained.models import MULTILINGUAL
from iserca.io.options import ReadOptions
from iserca_app.flows.encoding import TOPIC

ENCODERS = {"text": str(MULTILINGUAL)}


@pytest.fixture(autouse=True)
def _workers_that_know_the_hub(hub, user):
    user.window.slow.worker.stop()
    yield
    user.window.slow.worker.stop()


def test_a_yes_switches_the_vectors_and_leaves_undo_and_redo_alone(user, hub, german):
    user.open(german)
    session = user.session
    assert ("480 MB" in user.notices.texts[TOPIC], hub.asked) == (True, [])
    user.click_button("Download")
    for edit in (AddGroup("Geld"), Link(0, 3, True), Link(0, 1, False)):
        session.apply(edit)
    session.undo()
    user.settle()
    assert (session.setup.encoders, session.cursor, len(session.edits)) == (ENCODERS, 2, 3)
    assert [len(group.like) for group in session.annotations.groups.values()] == [24]
    session.redo()
    assert user.pairs == {(0, 3): True, (0, 1): False}
    session.move_to(0)
    assert session.setup.encoders == ENCODERS
    with Project.open(session.project.path, read_only=True) as saved:
        assert (saved.setup.encoders, len(saved.edits)) == (ENCODERS, 3)


def test_the_offer_waits_behind_a_guessed_encoding(user, german):
    german.write_bytes((german.read_text("utf-8").rstrip() + " für Größe\n").encode("cp1252"))
    user.open(german)
    assert (user.notices.topic, TOPIC in user.notices.texts) == ("read", True)
    user.click_button("Dismiss")
    assert user.notices.topic == TOPIC


@pytest.mark.slow
def test_the_switch_waits_while_rows_are_selected(user, german):
    user.open(german)
    user.session.select(np.array([3, 4]))
    with user.qtbot.waitSignal(
        user.slow.progressed, timeout=30_000, check_params_cb=lambda p: p and "Encoded" in p.doing
    ):
        user.click_button("Download")
    assert (user.session.setup.encoders, set(user.session.selection)) == ({}, {3, 4})
    user.session.select()
    user.wait(lambda: user.session.setup.encoders == ENCODERS)


@pytest.mark.slow
def test_after_one_yes_new_projects_take_the_encoder_and_can_drop_it(user, hub, german):
    defaults.agree(MULTILINGUAL.name)
    hub.asked.clear()
    user.open(german)
    assert (user.session.setup.encoders, user.session.edits, hub.asked) == (ENCODERS, [], [])

    user.press("Ctrl+T")
    dialog = user.dialog()
    assert dialog.choice.setup == user.session.setup
    dialog.choice.encoder_boxes[Role.TEXT].setCurrentIndex(0)
    dialog.accept()
    user.settle()
    user.notices.dismiss(TOPIC)
    user.flows.encoding.start()
    user.settle()
    assert (user.session.setup.encoders, TOPIC in user.notices.texts) == ({}, False)


@pytest.mark.slow
def test_a_failed_download_leaves_the_work_going_and_can_be_tried_again(user, hub, german):
    files, hub.files = hub.files, {}
    user.open(german)
    user.click_button("Download")
    user.settle()
    assert "Cannot get the model" in user.notices.problems[0]
    assert (user.session.setup.encoders, user.grouping is None) == ({}, False)
    hub.files = files
    user.click_button("Try again")
    user.settle()
    assert user.session.setup.encoders == ENCODERS


@pytest.mark.slow
def test_a_model_that_is_chosen_by_name_is_asked_for_and_pinned(user, hub, german):
    user.open(german)
    user.notices.dismiss(TOPIC)
    user.session.apply(AddGroup("Essen"))
    user.press("Ctrl+T")
    dialog = user.dialog()
    dialog.choice.encoder_boxes[Role.TEXT].setCurrentText(MULTILINGUAL.name)
    dialog.accept()
    user.settle()
    assert not hub.asked
    user.click_button("Download")
    user.settle()
    assert user.session.setup.encoders == ENCODERS
    assert [len(group.like) for group in user.session.annotations.groups.values()] == [24]


@pytest.mark.slow
def test_labeling_a_file_offers_to_download_a_model_that_is_gone(user, hub, german, tmp_path):
    defaults.agree(MULTILINGUAL.name)
    user.open(german)
    for weights in hub.cache.rglob("model.safetensors"):
        weights.unlink()
    user.window.slow.worker.stop()
    hub.asked.clear()
    user.flows.exporting.label_file(german, out := tmp_path / "labels.csv", ReadOptions())
    user.settle()
    assert not hub.asked
    user.click_button("Download")
    user.settle()
    assert out.exists()
