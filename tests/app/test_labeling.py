import csv
from dataclasses import replace

import numpy as np
import psutil

from iserca.edits import Link, Settings


def test_exported_labels_keep_the_rows_and_match_the_window(user, write_table, tmp_path):
    source = write_table()
    user.open(source)
    user.answer_truly(8)
    user.choose_file("export_labels", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    original = list(csv.DictReader(source.read_text().splitlines()))
    assert [{name: row[name] for name in original[0]} for row in rows] == original
    shown = [user.label(at) for at in range(len(rows))]
    assert [row["label"] for row in rows] == shown


def test_the_other_exports_write_their_files(wine, tmp_path):
    wine.answer_truly(8)
    for action, name, holds in (
        ("export_links", "links.csv", b"same"),
        ("export_coordinates", "space.csv", b"\n"),
        ("export_linear_map", "map.csv", b"proline"),
        ("export_ranking", "ranking.csv", b"proline"),
        ("export_picture", "map.png", b"PNG"),
        ("export_picture", "map.svg", b"<circle"),
    ):
        wine.choose_file(action, tmp_path / name)
        assert holds in (tmp_path / name).read_bytes()


def test_keeping_the_top_columns_is_one_undo_step_that_shows_its_effect(wine):
    wine.answer_truly(15)
    wine.tabs.setCurrentWidget(wine.columns)
    wine.wait(lambda: wine.columns.is_current)
    ranking = wine.columns.ranking
    best = [ranking.names[at] for at in np.argsort(-ranking.scores)[:3]]
    wine.click_cell(wine.columns.table, 0)
    assert wine.view.points.coloring.title == best[0]
    wine.columns.count_box.setValue(3)
    wine.click(wine.columns.keep_button)
    wine.settle()
    assert list(wine.session.setup.kept) == best
    assert wine.view.shown.linear_map.components.shape[1] == 3
    assert "Purity went from" in wine.columns.effect.text()
    wine.press("Ctrl+Z")
    assert wine.session.setup.kept is None
    assert wine.session.cursor == 15


def test_an_export_outlasts_new_settings_and_a_dead_worker(wine, tmp_path):
    wine.session.apply(Link(0, 1, True))
    wine.flows.exporting.export_labels(tmp_path / "out.csv")
    wine.in_dialog(lambda dialog: dialog.reject())
    psutil.Process(wine.window.live.pid).kill()
    assert not wine.window.close_project()
    wine.session.apply(replace(wine.session.setup, settings=Settings(seed=1)))
    wine.settle()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 179
