import pytest

from iserca.errors import InputError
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
        ("say = ", "line 4|end of document"),
    ],
)
def test_a_faulty_lesson_names_the_cause(tmp_path, step, cause):
    (tmp_path / "mine.toml").write_text(HEAD + step)
    with pytest.raises(InputError, match=cause):
        find_lesson(str(tmp_path / "mine.toml"))


def test_an_absent_number_says_which_there_are():
    with pytest.raises(InputError, match="1 to 5"):
        find_lesson("6")
