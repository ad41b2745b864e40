import shutil

import numpy as np
import pytest
from PIL import Image

from iserca.data.description import finds_files
from iserca.data.new_rows import add_rows
from iserca.data.opening import import_file, store_features
from iserca.data.project import Project
from iserca.edits import Link, Role, Setup
from iserca.errors import AmbiguousError, InputError
from iserca.evaluation.purity import neighbor_purity
from iserca.exchange.group_folders import export_folders, folder_names
from iserca.exchange.labels import LEFT_OUT, RowLabels
from iserca.features.keywords import GroupWords
from iserca.features.matrix import build_features
from iserca.io.options import ReadOptions
from iserca.io.reading import read


def features(dataset):
    return build_features(dataset, Setup(dataset.roles))


def labels(keys, names):
    keys, zeros = np.array(keys), np.zeros(len(keys), int)
    return RowLabels(keys, names, zeros + 1.0, np.where(keys < 0, LEFT_OUT, 0), zeros, ["me"])


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def test_subfolder_names_are_asked_about(photos):
    with pytest.raises(AmbiguousError, match="dark, light") as caught:
        read(photos)
    for choice in caught.value.choices:
        dataset = read(photos, ReadOptions(subfolders=choice))
        assert dataset.roles == {"file": "picture", "folder": choice}
    assert dataset.cells([6]) == [["light/0.png", "light"]]
    found = features(dataset)
    assert (found.scale, found.image_shape) == ("common", (12, 16))
    assert (found.X[6] == np.asarray(Image.open(photos / "light/0.png")).ravel()).all()


def test_odd_pictures_are_shown_right_and_unreadable_ones_are_listed(tmp_path, write):
    top_white = np.zeros((300, 600), np.uint8)
    top_white[:150] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # turn it clockwise
    Image.fromarray(top_white).save(tmp_path / "1 turned.JPG", exif=exif)
    Image.new("RGBA", (5, 9), (0, 0, 0, 0)).save(tmp_path / "2 clear.png")
    Image.fromarray(np.array([[0, 1000, 4000]], np.uint16)).save(tmp_path / "10 deep.png")
    Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(tmp_path / "11 print.tif")
    write("not a picture", "broken.png")
    write((tmp_path / "1 turned.JPG").read_bytes()[:900], "cut.jpg")
    write("", "._hidden.png")
    dataset = read(tmp_path)
    turned, clear, deep, printed = dataset.pictures(range(dataset.n_rows))
    assert (turned.shape, turned[100, 5], turned[100, -5]) == ((224, 112), 0, 255)
    assert (clear == 255).all()
    assert deep.tolist() == [[0, 64, 255]]
    assert printed[0, 0].tolist() == [255, 0, 0]
    assert [line.split(":")[0] for line in dataset.skipped] == ["broken.png", "cut.jpg"]
    assert len(features(dataset).X) == 4
    assert dataset.pictures([0], side=32)[0].shape == (32, 16)


def test_a_table_of_paths_keeps_a_row_whose_picture_is_gone(photos, table):
    dataset = table("photo,size\nphotos/dark/0.png,1.5\nphotos\\light\\1.png,2\ngone.png,3\n")
    assert dataset.roles == {"photo": "picture", "size": "ignore"}
    assert (dataset.n_rows, dataset.skipped) == (3, ("gone.png: not found",))
    assert dataset.original_picture(1) == photos / "light" / "1.png"
    assert dataset.original_picture(2) is None
    assert np.isfinite(features(dataset).X).all()


def test_names_of_absent_pictures_are_only_ids(table):
    dataset = table("photo,size\na.png,1.5\nb.png,2\n")
    assert (dataset.has_pictures, dataset.roles) == (False, {"photo": "id", "size": "feature"})


@pytest.mark.parametrize("shape", [(6, 8, 10), (6, 8, 10, 3), (6, 3, 8, 10), (6, 8, 10, 1)])
def test_an_array_of_pictures_is_shown_and_learned_from(tmp_path, opened, shape):
    np.savez(tmp_path / "a.npz", images=np.random.default_rng(0).random(shape), y=[0, 1] * 3)
    project = opened(tmp_path / "a.npz")
    assert project.dataset.roles == {"picture": "picture", "y": "truth"}
    picture = project.dataset.pictures([5])[0]
    assert picture.shape == ((8, 10, 3) if 3 in shape else (8, 10))
    assert (project.features(project.setup).X[5] == picture.ravel()).all()
    export_folders(project.path, tmp_path / "out", labels([0] * 6, {0: "all"}))
    assert (np.asarray(Image.open(tmp_path / "out/all/5.png")) == picture).all()


def test_a_project_keeps_its_thumbnails_and_follows_a_moved_folder(photos, opened, tmp_path):
    project = opened(photos, subfolders="truth")
    moved = photos.rename(tmp_path / "moved")
    assert not finds_files(project.dataset)
    assert project.dataset.pictures([11])[0].mean() > 190
    with pytest.raises(InputError, match="None of"):
        project.locate_files(tmp_path)
    project.locate_files(moved)
    with Project.open(project.path, read_only=True) as again:
        assert again.dataset.original_picture(11) == moved / "light" / "5.png"


def test_pictures_handed_out_with_the_project_are_found(photos, opened, tmp_path):
    (handout := tmp_path / "handout").mkdir()
    opened(photos, subfolders="truth").save_as(handout / "lesson").close()
    photos.rename(handout / "photos")
    with Project.open(handout / "lesson.iserca") as project:
        assert project.dataset.original_picture(0) == handout / "photos" / "dark" / "0.png"


def test_other_pictures_with_the_same_names_are_other_data(photos, opened):
    opened(photos, subfolders="ignore").save_edits(0, [Link(0, 1, True)], 1)
    assert import_file(photos, ReadOptions(subfolders="truth")).earlier
    shutil.copy(photos / "light/0.png", photos / "dark/0.png")
    assert not import_file(photos, ReadOptions(subfolders="truth")).earlier


def test_adding_a_folder_adds_only_its_new_pictures(photos, opened, tmp_path):
    project = opened(photos, subfolders="ignore")
    (tmp_path / "more").mkdir()
    Image.new("RGB", (50, 20), "white").save(tmp_path / "more" / "new.png")
    Image.new("L", (16, 12), 7).save(photos / "dark" / "9.png")
    for count, folder in enumerate((photos, tmp_path / "more")):
        project.save_edits(count, [add_rows(project.path, folder)], count + 1)
    assert project.features(project.setup).X[12:].mean(axis=1).tolist() == [7, 255]
    assert project.dataset.original_picture(13).samefile(tmp_path / "more" / "new.png")


def test_group_folders_overwrite_nothing_and_stay_inside(photos, opened, write, tmp_path):
    project, before = opened(photos, subfolders="ignore"), files_in(photos)
    (photos / "light" / "5.png").unlink()
    theirs = write("theirs", "out/all/1.png")
    chosen = labels([0, 0, 1, -1, -1, -1, 0, -1, -1, -1, -1, 0], {0: "all", 1: "../../up"})
    for _ in range(2):
        copied = export_folders(project.path, tmp_path / "out", chosen)
        assert (copied.count, copied.missing) == (4, ("light/5.png",))
        assert files_in(theirs.parent) == {
            "0.png": before["dark/0.png"],
            "0 (2).png": before["light/0.png"],
            "1.png": b"theirs",
            "1 (2).png": before["dark/1.png"],
        }
    made = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert made == ["_.._up", "all", "labels (2).csv", "labels.csv"]
    with pytest.raises(InputError, match="outside it"):
        export_folders(project.path, photos / "sorted", chosen)
    assert files_in(photos).items() < before.items()


def test_folder_names_are_safe_and_distinct_on_any_system():
    names = dict(enumerate(["..", "C:\\x", "Cat", "cat ", "NUL", "/etc", "a" * 300]))
    assert list(folder_names(names).values()) == [
        *("_", "C__x", "Cat", "cat (2)", "_NUL", "_etc", "a" * 60)
    ]


TOPICS = {
    "english": ("goal match striker league referee", "oven flour butter recipe dough", " "),
    "russian": ("гол матч вратарь лига судья", "печь мука масло рецепт тесто", " "),
    "hindi": ("खिलाड़ी मैदान गेंद जीत टीम", "रसोई आटा मक्खन रोटी मसाला", " "),
    "chinese": ("足球 比赛 前锋 联赛 裁判", "烤箱 面粉 黄油 食谱 面团", ""),
}


@pytest.mark.parametrize("language", TOPICS)
def test_texts_in_any_script_group_by_topic_and_show_their_words(table, language):
    *topics, space = TOPICS[language]
    rng, kinds = np.random.default_rng(0), np.arange(60) % 2
    texts = [space.join(rng.choice(topics[kind].split(), 5)) for kind in kinds]
    dataset = table("text\n" + "\n".join(texts))
    assert dataset.roles == {"text": "text"}
    assert neighbor_purity(features(dataset).X, kinds) > 0.95
    words = GroupWords(dataset, dataset.roles).distinctive(kinds * 4)
    assert [set(words[key]) for key in (0, 4)] == [set(topic.split()) for topic in topics]


def test_a_folder_of_text_files(write, opened, tmp_path):
    write("Crème brûlée is a dessert à la française", "notes/b.txt", "cp1252")
    write("The <b>match</b>\r\nwas won", "notes/a.txt", "utf-16")
    write("", "notes/c.txt")
    write(bytes(range(256)), "notes/d.txt")
    project = opened(tmp_path / "notes")
    assert project.dataset.cells(range(3)) == [
        ["a.txt", "The <b>match</b>\nwas won"],
        ["b.txt", "Crème brûlée is a dessert à la française"],
        ["c.txt", ""],
    ]
    assert project.dataset.skipped == ("d.txt: not text",)
    assert np.isfinite(project.features(project.setup).X).all()
    assert export_folders(project.path, tmp_path / "out", labels([0] * 3, {0: "x"})).count == 3


def test_text_features_are_computed_once_and_again_for_added_words(write, opened, monkeypatch):
    project = opened(write("x,name\n1.5,red apple\n2,green apple\n3,red car\n4,green car\n"))
    setup = Setup({"name": Role.TEXT})
    with Project.open(project.path, read_only=True) as reader:
        unstored = reader.features(setup).X
    store_features(project.path, setup)
    with monkeypatch.context() as patch:
        patch.delattr("iserca.features.words.count_words")
        assert (unstored == project.features(setup).X).all()
    project.save_edits(0, [setup], 1)
    added = add_rows(project.path, write("name\nblue whale\nblue whale\n", "more.csv"))
    project.save_edits(1, [added], 2)
    assert np.linalg.norm(project.features(setup).X[-1]) == pytest.approx(1)
