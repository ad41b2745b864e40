import numpy as np
import pytest

from iserca import ISERCA, neighbor_purity
from iserca.errors import InputError
from iserca.study.captions import explained_spread, filled, holds
from iserca.study.faces import draw_faces
from iserca.study.lessons import find_lesson

HEAD = 'title = "Mine"\ndata = "leaves.csv"\n[[step]]\n'


def test_a_teacher_s_lesson_finds_its_data_beside_it(tmp_path):
    (tmp_path / "mine.toml").write_text(HEAD + 'say = """Two\nlines"""\ntask = "same"\ncount = 2')
    lesson = find_lesson(str(tmp_path / "mine.toml"))
    assert lesson.data == tmp_path / "leaves.csv"
    assert (lesson.steps[0].say, lesson.steps[0].count) == ("Two lines", 2)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ('task = "same"', "say"),
        ('say = "x"\ntask = "dance"', "task must be one of"),
        ('say = "x"\ncolour = "truth"', "colour"),
        ('say = "x"\ncount = "3"', "count"),
        ('say = "x"\ncount = 0', "count"),
        ('say = "x"\nclaims = ["{purty} > 1"]', "purty"),
        ('say = "x"\nclaims = ["__import__(1) > 0"]', "a claim is like"),
        ('say = "x"\ntask = "challenge"', "needs a goal"),
        ('say = "x"\ntask = "switch"', "unlinked"),
        ("say = ", "line 4|end of document"),
    ],
)
def test_a_faulty_lesson_names_the_cause(tmp_path, step, cause):
    (tmp_path / "mine.toml").write_text(HEAD + step)
    with pytest.raises(InputError, match=cause):
        find_lesson(str(tmp_path / "mine.toml"))


def test_an_absent_number_says_which_there_are():
    with pytest.raises(InputError, match="1 to 6"):
        find_lesson("7")


FIGURES = [{"purity": "0.50"}, {"purity": "0.60", "spread of eye color": "35%"}]


@pytest.mark.parametrize(
    ("claim", "is_true"),
    [
        ("{purity} > {purity at 1}", True),
        ("{purity} > {purity at 1} + 0.1", False),
        ("{purity} - 0.1 >= {purity at 1}", True),
        ("{spread of eye color} < 30%", False),
        ("{purity} = 0.6", True),
        ("{rca} < 2", False),
        ("{purity at 3} < 2", False),
    ],
)
def test_a_claim_is_judged_on_the_figures_as_shown(claim, is_true):
    assert holds(claim, FIGURES) == is_true


def test_other_braces_in_a_caption_stay_as_they_are():
    assert filled("{a, b} at {purity}", FIGURES) == "{a, b} at 0.60"


def test_a_column_that_sorts_only_the_short_axis_still_explains_the_map():
    rng, classes = np.random.default_rng(0), np.arange(300) % 3
    points = np.c_[50 * rng.normal(size=300), classes + 0.1 * rng.normal(size=300)]
    assert explained_spread(points, classes) > 0.95
    assert explained_spread(points, rng.permutation(classes)) < 0.05


def test_the_next_lesson_is_the_next_in_its_folder_that_can_be_read(tmp_path):
    for name, text in {"a": HEAD + 'say = "x"', "b": "tool = 1", "c": HEAD + 'say = "y"'}.items():
        (tmp_path / f"{name}.toml").write_text(text)
    following = find_lesson(str(tmp_path / "a.toml")).following()
    assert (following.path.name, following.following()) == ("c.toml", None)


def test_the_built_in_challenge_can_be_won_by_its_hint_and_not_against_it():
    challenge, faces, rng = find_lesson("6").steps[-1], draw_faces(), np.random.default_rng(0)
    X, alike = faces.pictures.reshape(135, -1), faces.expression[:, None] == faces.expression
    lit_apart = faces.lighting[:, None] != faces.lighting

    def best_of_six(allowed):
        draws = (rng.choice(np.argwhere(np.triu(allowed, 1)), challenge.count) for _ in range(6))
        spaces = (ISERCA(scale="common").fit_transform(X, must_link=links) for links in draws)
        return max(neighbor_purity(space, faces.expression) for space in spaces)

    assert best_of_six(alike & lit_apart) >= challenge.goal > best_of_six(alike & ~lit_apart)
