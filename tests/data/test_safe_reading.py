"""No row that could be data is dropped, no label is lost, and each guess has an option."""

import csv
import io
import random

import pytest

from iserca.edits import Role
from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.reading import read

WORDS = ["our", "train", "left", "early", "seats", "were", "clean", "staff", "helped", "with"]
TEXTS = [" ".join(random.Random(row).sample(WORDS, 6)).capitalize() for row in range(12)]
VALUES = [f"{row * 37 % 11 + 0.5},{row * 5 % 7 + 0.25}" for row in range(12)]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def labeled(mark=","):
    return [f"{text}{mark}{'ab'[row % 2]}" for row, text in enumerate(TEXTS)]


@pytest.mark.parametrize("at", [0, 6, 12])
@pytest.mark.parametrize(
    ("header", "body", "row"),
    [
        ("text,label", labeled(), "Note: the door would not close,"),
        ("text,label", labeled(), "# 2 on my list of trips"),
        ("text,label", labeled(), "* best trip so far,"),
        ("text,label", labeled(), "Average,"),
        ("text,label", labeled(), "-,"),
        ("lead,zinc", VALUES, "ND,ND"),
        ("lead,zinc", VALUES, "BDL,<0.5"),
        (None, VALUES, "ND,3.5"),
        ("firm,a,b", [f"{w},{v}" for w, v in zip(WORDS * 2, VALUES, strict=False)], "Total,9.5,70"),
        ("well,a,b", [f"W{at},{v}" for at, v in enumerate(VALUES)], "Spring,ND,<LOD"),
    ],
)
def test_a_row_that_could_be_data_is_kept(table, header, body, row, at):
    dataset = table(lines(*filter(None, [header]), *body[:at], row, *body[at:]))
    assert dataset.n_rows == 13
    assert dataset.cells([at])[0][0] == row.split(",")[0]


@pytest.mark.parametrize("mark", [", ", "; "])
@pytest.mark.parametrize("first", ["Superb", "# 1 for me", "Well, it was fine"])
def test_each_line_of_a_text_file_is_a_text(table, first, mark):
    texts = [first, *(text.replace(" ", mark, 1) for text in TEXTS)]
    assert table(lines(*texts), "a.txt").cells(range(13)) == [[text] for text in texts]


def test_a_doubtful_name_of_a_lone_column_is_noted(table):
    assert "'Superb'" in table(lines("Superb", *TEXTS)).notes[0]
    assert table(lines("text", *TEXTS)).notes == ()


def test_a_survey_has_a_row_of_answer_kinds(table):
    rows = [f"{4100 + 7 * at},{'yes' if at % 3 else 'no'},{t}" for at, t in enumerate(TEXTS)]
    dataset = table(lines("Respondent,Again?,Why?", ",Response,Open-Ended Response", *rows))
    assert dataset.n_rows == 12
    assert "Response" in dataset.notes[0]


@pytest.mark.parametrize("inner", ["a;b;c", "2021 Mar;4(2):17.", "x|y", "1,5"])
@pytest.mark.parametrize("mark", [",", ";", "\t"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_separator_inside_cells_does_not_cut_them(table, inner, mark, quoting):
    rows = [[f"k{at}", text, inner] for at, text in enumerate(TEXTS)]
    csv.writer(file := io.StringIO(), delimiter=mark, quoting=quoting).writerows(rows)
    assert table(f"id{mark}title{mark}source\r\n{file.getvalue()}").cells(range(12)) == rows


@pytest.mark.parametrize("seed", range(12))
def test_what_the_csv_module_writes_is_read_back(table, seed):
    rng = random.Random(seed)
    pieces = [*WORDS, '"', '""', ",", ", ", ";", "\n", "\t", "#", "'"]
    rows = [
        [f"{at}.5", f"so {' '.join(rng.choices(pieces, k=6))} it was", rng.choice("ab")]
        for at in range(30)
    ]
    writer = csv.writer(file := io.StringIO(), delimiter=",;\t"[seed % 3])
    writer.writerows([["size", "text", "label"], *rows])
    assert table(file.getvalue()).cells(range(30)) == rows


@pytest.mark.parametrize("mark", ["\t", ","])
@pytest.mark.parametrize("before", [0, 3000])
def test_stray_quotes_merge_no_rows_however_late(table, mark, before):
    odd = ['"Never again', "fine by me", 'a screen of 15"', '"Good" they said']
    texts = (TEXTS * 250)[:before] + odd + TEXTS
    dataset = table(lines(f"label{mark}text", *(f"a{mark}{text}" for text in texts)))
    assert dataset.values("text").to_pylist() == texts


def test_quotes_inside_a_quoted_cell_are_kept(table):
    dataset = table(
        lines("title,n", '"A "wild" ride, twice",5', r'"Said \"no\", left",3', '"Ok",1')
    )
    assert dataset.values("title").to_pylist() == ['A "wild" ride, twice', 'Said "no", left', "Ok"]
    assert "line 2" in dataset.notes[0]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Pociąg spóźnił się, a obsługa była miła"),
        ("cp1254", "Tren çok geç kaldı, koltuklar rahat değildi"),  # noqa: RUF001
        ("cp1251", "Поезд пришёл вовремя, места были чистые"),
        ("cp932", "電車は時間通りに到着しました"),
        ("gbk", "火车准时到达座位很干净"),
        ("cp1252", "£12 at 5 °C"),
    ],
)
def test_a_guessed_encoding_is_named_and_can_be_given(write, encoding, text):
    path = write(lines("text;n", *(f"{text};{n}" for n in range(4))), encoding=encoding)
    guessed, given = read(path), read(path, ReadOptions(encoding=encoding))
    assert guessed.cells([0]) == given.cells([0]) == [[text, "0"]]
    assert ["--encoding" in "".join(each.notes) for each in (guessed, given)] == [True, False]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "ascii"])
def test_an_encoding_that_cannot_be_right_is_an_error(table, encoding):
    with pytest.raises(InputError, match="encoding"):
        table("a,é\n1,2\n", encoding=encoding)


@pytest.mark.parametrize(
    ("cells", "names", "n_unknown"),
    [
        (["-1", "1", ""], ["-1", "1"], 4),
        (["NA", "EU", ""], ["NA", "EU"], 4),
        (["+", "-", "null", ""], ["+", "-", "null"], 3),
        (["-1", "0", "1"], ["-1", "0", "1"], 0),
        (["-1", "0", "1", "2"], ["0", "1", "2"], 3),
        (["-1"] * 10 + ["0", "1"], ["0", "1"], 10),
        (["NA", "cat", "dog"], ["cat", "dog"], 4),
        (["0", "0.0", "1.0", ""], ["0", "1"], 3),
        (["1.1", "1.10", "x"], ["1.1", "1.10", "x"], 0),
        (["['cat']", "[]", "[gone]"], ["cat", "[gone]"], 4),
    ],
)
def test_which_labels_are_classes(table, cells, names, n_unknown):
    rows = [f"{values},{cells[at % len(cells)]}" for at, values in enumerate(VALUES)]
    dataset = table(lines("a,b,label", *rows))
    codes, found = dataset.classes("label")
    assert (found, (codes < 0).sum()) == (names, n_unknown)
    assert dataset.roles["label"] == ("labels" if n_unknown else "truth")


@pytest.mark.parametrize(
    ("name", "cell", "role"),
    [
        ("happy", lambda at: at % 2, "ignore"),
        ("pages", lambda at: at * 37 % 101, "ignore"),
        ("keep", lambda at: ("", "1", "", "0")[at % 4], "labels"),
        ("post_id", lambda at: 1_600_000_000_000_000_000 + at * 10**9, "id"),
        ("answer", lambda at: f"\"[{{'choice': 'kind number {at}'}}]\"", "ignore"),
        ("writers", lambda at: f"Ash B; Cole D; Eden F{at}", "ignore"),
    ],
)
def test_beside_a_text_nothing_else_is_learned_from(table, name, cell, role):
    dataset = table(lines(f"post,{name}", *(f"{t},{cell(at)}" for at, t in enumerate(TEXTS))))
    assert dataset.roles == {"post": "text", name: role}


def test_ordinary_measurements_are_features(table):
    rows = [
        f"{at},{9 * 10**8 + at**5 * 99},{440 + at},{1000 + at**3},{at * 7 % 5 + 1}"
        for at in range(24)
    ]
    assert set(table(lines("Hour,turnover,pitch_hz,top_bid,q5", *rows)).roles.values()) == {
        "feature"
    }


def test_options_correct_the_rows_the_separator_and_the_roles(table):
    content = lines("1|2|3", "", "a|b|c", "9|9|9", "1,5|2|x", "", "3|4|y", "5|6|x", "7|8|9|10")
    rows = {"header_row": 3, "first_row": 5, "last_row": 8}
    dataset = table(content, separator="pipe", roles=[("2", Role.ID), ("C", Role.FEATURE)], **rows)
    assert dataset.cells(range(dataset.n_rows), ["a"]) == [["1,5"], ["3"], ["5"]]
    assert dataset.roles == {"a": "feature", "b": "id", "c": "feature"}
    assert table('a,b\n"x",1\n"y",2\n', quotes=False).cells([0]) == [['"x"', "1"]]
    with pytest.raises(InputError, match="--header-row"):
        table(content, header_row=40)


@pytest.mark.parametrize(
    "start", ["TY  - JOUR", "<?xml version='1.0'?>", '{"a": 1}', "__label__a so", "1 3:0.5 8:1"]
)
def test_records_that_are_no_lines_of_text_are_refused(table, start):
    with pytest.raises(InputError, match=r"Save it as \.csv"):
        table(lines(start, *TEXTS), "a.txt")


def test_a_question_that_many_skipped_is_no_column_of_labels(table):
    rows = [f"{at % 3 + 1},{at * at % 5},{('1', '', '2')[at // 2 % 3]}" for at in range(24)]
    assert set(table(lines("q1,q2,q3", *rows)).roles.values()) == {"feature"}
    rows = [f"{values},{('1', '', '0')[at % 3]}" for at, values in enumerate(VALUES)]
    assert table(lines("a,b,keep", *rows)).roles["keep"] == "labels"


def test_a_text_without_spaces_is_no_remark(table):
    assert table(lines("text,n", "电池很耐用,1", "发货太慢了,2", "更新: 又坏了,")).n_rows == 3


def test_a_guessed_encoding_in_a_folder_is_named_too(write):
    folder = write("Поезд пришёл вовремя", "texts/a.txt", "cp1251").parent
    assert "a.txt is not Unicode" in read(folder).notes[0]
    assert read(folder, ReadOptions(encoding="koi8-r")).cells([0], ["text"])[0][0][:2] == "оН"  # noqa: RUF001


@pytest.mark.parametrize(
    ("header", "learned"),
    [
        ("post,reply,remark", ["post"]),
        ("remark,text,selected_text", ["text"]),
        ("explanation,sentence,reply", ["sentence"]),
        ("Source title,Title,Abstract", ["Title", "Abstract"]),
        ("subject,label_description,body", ["subject", "body"]),
        ("title,remark,reply", ["title"]),
    ],
)
def test_a_second_text_is_named_and_not_learned_from(table, header, learned):
    dataset = table(lines(header, *(f"{t},{t} too,{t} again" for t in TEXTS)))
    assert [name for name, role in dataset.roles.items() if role == "text"] == learned
    assert all(name in dataset.notes[0] for name in header.split(",") if name not in learned)


def test_a_text_that_often_repeats_still_outweighs_a_lone_flag(table):
    rows = [f"{text},{at % 2}" for at, text in enumerate(TEXTS * 3)]
    assert table(lines("post,liked", *rows)).roles == {"post": "text", "liked": "ignore"}


@pytest.mark.parametrize(
    ("name", "role"), [("scores", "ignore"), ("labels", "ignore"), ("embedding", "feature")]
)
def test_a_short_list_beside_a_text_is_no_embedding_unless_so_named(table, name, role):
    rows = [f'{text},"[{values}]"' for text, values in zip(TEXTS, VALUES, strict=True)]
    assert table(lines(f"text,{name}", *rows)).roles[name] == role


def test_ids_too_long_for_a_float_stay_distinct(table):
    rows = [f"{2**60 + at},{text}" for at, text in enumerate(TEXTS)]
    dataset = table(lines("post_id,text", *rows))
    assert (dataset.roles["post_id"], dataset.numbers("post_id")[0]) == ("id", 2**60)


@pytest.mark.parametrize("row", ["W0,trace,absent", "W0,<5%,<1%"])
def test_a_first_row_of_words_with_a_key_like_the_others_is_no_units(table, row):
    rows = [f"W{at},{values}" for at, values in enumerate(VALUES, 1)]
    assert table(lines("well,a,b", row, *rows)).n_rows == 13


def test_a_first_row_that_only_starts_like_a_comment_is_data(table):
    assert table(lines("# news,3,4", *(f"c{at},{v}" for at, v in enumerate(VALUES)))).n_rows == 13


def test_a_last_ruled_line_is_named(table):
    assert "'---'" in table(lines("text", *TEXTS, "---")).notes[0]


def test_repeated_first_cells_are_no_row_names(table):
    dataset = table(lines("label,text", *(f"{'ab'[len(t) % 2]},{t}, sadly" for t in TEXTS)))
    assert sorted(dataset.classes("label")[1]) == ["a", "b"]


@pytest.mark.parametrize("cells", [["NA", "-1", "2"], ["NA", "-1", "2", "?"]])
def test_the_classes_that_arff_declares_are_classes(table, cells):
    head = "@attribute x real", "@attribute class {NA,-1,2}", "@data"
    dataset = table(lines(*head, *(f"1.5,{cell}" for cell in cells)), "a.arff")
    assert dataset.classes("class")[1] == ["NA", "-1", "2"]
