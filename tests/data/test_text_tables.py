"""A table as people really save it reads as the clean one does."""

import numpy as np
import pytest

from iserca.errors import AmbiguousError, InputError
from iserca.io.reading import read, read_in_chunks
from iserca.table import limits

NAMES = ["height", "mass", "café", "species"]
ROWS = [
    [f"{1.25 + row / 2}", f"{950 + 137 * row}", f"{(row - 4) * 1.5}", ("Adélie", "Gentoo")[row % 2]]
    for row in range(12)
]


def text(rows=ROWS, names=NAMES, mark=",", end="\n", cell=str):
    return "".join(mark.join(map(cell, row)) + end for row in ([names] if names else []) + rows)


def changed(column, change):
    return [[change(cell) if at in column else cell for at, cell in enumerate(row)] for row in ROWS]


def comma(cell):
    return cell.replace(".", ",")


def grouped(mark):
    return lambda cell: f"{int(cell):,}".replace(",", mark) if cell.isdigit() else cell


FORMS = {
    "clean": text(),
    "tabs in a .csv": text(mark="\t"),
    "doubled tabs": text(mark="\t").replace("\tGentoo", "\t\tGentoo"),
    "pipes": text(mark="|"),
    "runs of spaces": text(mark="   ", cell=lambda cell: cell.rjust(7)),
    "space after commas": text(mark=", "),
    "all quoted": text(cell=lambda cell: f'"{cell}"'),
    "whole lines quoted": "".join(f'"{line}"\n' for line in text().splitlines()),
    "windows lines": text(end="\r\n"),
    "old mac lines": text(end="\r"),
    "no last line end": text().rstrip(),
    "trailing separator": text(end=",\n"),
    "trailing separator on rows only": text([], NAMES) + text(names=None, end=",\n"),
    "excel's sep line": "sep=;\n" + text(mark=";"),
    "title": "Survey of 2020\n\n" + text(),
    "padded title": "Survey,,,\n,,,\n" + text(),
    "details above": "Exported:,2024-01-05\nRows:,12\nBy:,Field team\n\n" + text(),
    "comments": "# made by a script, today\n" + text(ROWS[:5]) + "# more\n" + text(ROWS[5:], None),
    "group row": "Body,,Other,\n" + text(),
    "units row": text([["m", "g", "cups", ""], *ROWS]),
    "empty rows": text([*ROWS[:3], [], ["", "", "", ""], ["  "], *ROWS[3:], []]),
    "header again": text(ROWS[:6]) + text(ROWS[6:]),
    "total row": text([*ROWS, ["Total", "20442", "27", ""]]),
    "untitled sums": text([*ROWS, ["48", "20442", "27", ""]]),
    "statistics": text([*ROWS, [], ["Mean", "1703", "2.25", ""], ["SD", "494", "5.4", ""]]),
    "database's count": text() + "\n(12 rows affected)\n",
    "crowns": text(changed({1}, lambda cell: f"kr {cell}")),
    "turkish percent": text(changed({0}, lambda cell: f"%{cell}")),
    "accounting": text(changed({2}, lambda c: f" $   {c if float(c) else '-  '} ")),
    "thousands as k": text(changed({1}, lambda c: f"{int(c) / 1000}K" if len(c) > 3 else c)),
    "source note": text() + "\nSource: our own survey\n",
    "code fence": f"```csv\n{text()}```\n",
    "decimal commas": text(changed({0, 2}, comma), mark=";"),
    "decimal commas and spaces": text(changed({0, 2}, comma), mark=" "),
    "quoted decimal commas": text(changed({0, 2}, lambda cell: f'"{comma(cell)}"')),
    "thousands commas": text(changed({1}, grouped(",")), mark=";"),
    "thousands points": text(changed({0, 1, 2}, lambda c: grouped(".")(comma(c))), mark=";"),
    "thousands spaces": text(changed({1}, grouped("\u202f"))),
    "units": text(changed({1}, lambda cell: f"{cell} g")),
    "currency": text(changed({1}, lambda cell: f"${cell}")),
    "typographic minus": text().replace("-", "−"),
    "bracketed negatives": text(changed({2}, lambda c: f"({c[1:]})" if "-" in c else c)),
    "exponents": text(changed({0}, lambda cell: f"{float(cell):E}")),
    "separate accents": text().replace("Adélie", "Ade\u0301lie", 1),
    "byte-order mark": text().encode("utf-8-sig"),
    "utf-16": text(mark="\t").encode("utf-16"),
    "utf-16, big end first": ("\ufeff" + text()).encode("utf-16-be"),
    "windows text": text().encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_messy_file_reads_as_the_clean_one(table, form):
    dataset = table(FORMS[form])
    assert dataset.roles == dict(zip(NAMES, ["feature"] * 3 + ["truth"], strict=True))
    for at, name in enumerate(NAMES[:3]):
        assert dataset.numbers(name).tolist() == [float(row[at]) for row in ROWS]
    codes, names = dataset.categories("species")
    assert (codes.tolist(), names) == ([0, 1] * 6, ["Adélie", "Gentoo"])


@pytest.mark.parametrize("form", ["title", "units row", "total row", "header again"])
def test_no_row_is_left_out_silently(table, form):
    assert any("Left out" in note for note in table(FORMS[form]).notes)


def test_an_exponent_is_no_unit(table):
    assert table("x,n\n1.5e3,7\nn/a,8\n950,9\n").numbers("x")[0] == 1500


def test_a_last_row_named_max_is_data(table):
    assert table("name,age,mass\nAda,31,60\nBo,45,82\nCy,28,71\nMax,52,90\n").n_rows == 4


@pytest.mark.parametrize(
    ("head", "names"),
    [
        (",w,w,h\n,mean,sd,mean\nplant,,,\n", ["plant", "w mean", "w sd", "h"]),
        ("plant,Rate,,Age\n,Price,Speed,\n", ["plant", "Rate Price", "Rate Speed", "Age"]),
    ],
)
def test_a_header_of_two_levels(table, head, names):
    dataset = table(head + "p,1.5,2,7\nq,3,4.5,1\nr,2,2,5\n" * 3)
    assert (list(dataset.roles), dataset.n_rows) == (names, 9)


def test_a_survey_of_words_with_three_header_rows(table):
    keys = ",".join(f'"{{""ImportId"":""{key}""}}"' for key in "ab")
    dataset = table(f"Q1,Q2\nHow was it?,Again?\n{keys}\n" + "Good,Yes\nBad,No\n" * 4)
    assert (list(dataset.roles), dataset.n_rows) == (["Q1", "Q2"], 8)


@pytest.mark.parametrize("word", ["None", "n.d.", "#WERT!"])
def test_a_common_word_for_missing_leaves_a_column_numbers(table, word):
    dataset = table("x,n\n" + "".join(f"{row / 4},7\n{word},8\n" for row in range(20)))
    assert (dataset.roles["x"], dataset.column("x").missing) == ("feature", 20)


def test_a_missing_header_costs_no_row(table):
    dataset = table(text(names=None))
    assert (dataset.n_rows, dataset.roles["column 4"]) == (12, "truth")


def test_a_sparse_first_row_of_a_file_without_header_is_data(table):
    assert table("7.5,,,\n" + text(names=None)).n_rows == 13


def test_words_among_the_only_numbers_cost_no_row(table):
    codes = ["A7", "12", "B9", *map(str, range(20, 80, 3))]
    assert table("name,code\n" + "".join(f"n{code},{code}\n" for code in codes)).n_rows == 23


def test_details_above_a_table_of_two_columns(table):
    dataset = table("By:,Field team\n\nside,x\n" + "l,1.5\nr,2\n" * 3)
    assert (list(dataset.roles), dataset.n_rows) == (["side", "x"], 6)


@pytest.mark.parametrize(
    "header", ["0,1,2,3", "gene,0,30,90", "land,2019,2020,2021", "land,1/22/20,1/23/20,1/24/20"]
)
def test_numbers_and_dates_can_name_columns(table, header):
    dataset = table(f"{header}\na,5.5,2,7\nb,1,0.5,3\nc,4,2.5,1\n")
    assert (list(dataset.roles), dataset.n_rows) == (header.split(","), 3)


def test_a_late_cell_shows_the_decimal_mark(table):
    dataset = table("x;n\n" + "1.234;5\n2;7\n" * 30 + "0.5;6\n")
    assert dataset.numbers("x")[[0, -1]].tolist() == [1.234, 0.5]


def test_the_header_can_be_declared(table):
    numbers = text([row[:3] for row in ROWS], ["5", "9", "2"])
    assert (table(numbers).n_rows, table(numbers, header=True).n_rows) == (13, 12)
    assert table("red,big\nblue,small\ngreen,tiny\n", header=False).n_rows == 3


def test_a_table_of_categories_needs_no_header(table):
    assert table("p,x,s\ne,x,y\ne,b,s\np,x,y\np,b,s\n").n_rows == 5


def test_r_row_names_have_no_name(table):
    dataset = table(text([[f"r{at}", *row] for at, row in enumerate(ROWS)]))
    assert (dataset.roles["column 1"], dataset.numbers("mass")[0]) == ("id", 950)


def test_repeated_names_are_told_apart(table):
    assert list(table("a,a,a (2)\n1.5,2,3\n4,5,6\n").roles) == ["a", "a (3)", "a (2)"]


def test_a_single_column_with_decimal_commas(table):
    assert table("x\n1,5\n2,25\n3\n").numbers("x").tolist() == [1.5, 2.25, 3]
    assert table('"1,5"\n"2,25"\n').numbers("column 1").tolist() == [1.5, 2.25]


def test_lines_of_text_are_one_column(table):
    lines = ['"Good" food, and cheap', "We waited 2 hours", "Never again, sorry", "A fine place"]
    dataset = table("\n".join(lines), "reviews.txt")
    assert dataset.cells(range(4)) == [[line] for line in lines]
    assert dataset.roles == {"column 1": "text"}


def test_texts_keep_their_commas_quotes_and_line_breaks(table):
    dataset = table('n,text\n5,"One, two\nand ""three"" more"\n3,# not a comment at all\n')
    assert dataset.cells([0, 1], ["text"]) == [
        ['One, two\nand "three" more'],
        ["# not a comment at all"],
    ]


def test_quotation_marks_in_tab_separated_texts_are_text(table):
    dataset = table('stars\ttext\n5\t"Great" is the word\n1\t"Never again\n3\tIt was fine\n')
    assert dataset.cells(range(3), ["text"])[:2] == [['"Great" is the word'], ['"Never again']]


def test_missing_infinite_and_dirty_cells_are_counted_and_named(table):
    cells = ["?", "NA", "", "inf", "about 3", "#DIV/0!", *map(str, np.arange(20) * 1.5)]
    dataset = table("x,y,none\n" + "".join(f"{cell},1.5,\n" for cell in cells))
    assert (dataset.n_rows, dataset.column("x").missing) == (26, 6)
    assert dataset.column("x").mean == pytest.approx(14.25)
    notes = " ".join(dataset.notes)
    assert all(part in notes for part in ("'about 3' in row 4", "infinite", "x (6)", "empty: none"))


def test_different_units_are_not_mixed(table):
    assert table("w,n\n5 kg,1.5\n300 g,2\n7 kg,3\n20 g,4\n").column("w").kind != "number"


@pytest.mark.parametrize("content", ['x,n\n"1,234",7\n"2,500",9\n', "x;n\n1.234;7\n2.500;9\n"])
def test_an_ambiguous_number_names_the_option_that_settles_it(table, content):
    with pytest.raises(AmbiguousError, match=r"1[.,]234.*'x'.*--decimal") as caught:
        table(content)
    readings = {table(content, decimal=mark).numbers("x")[0] for mark in caught.value.choices}
    assert readings == {1.234, 1234}


def test_three_decimals_in_a_plain_file_are_not_ambiguous(table):
    assert table("x,n\n1.234,7\n2.500,9\n").numbers("x").tolist() == [1.234, 2.5]


def test_a_long_row_is_named(table):
    with pytest.raises(InputError, match=r"Line 5 .* 5 cells"):
        table(text([*ROWS[:3], ["1", "5", "2", "3", "Gentoo"], *ROWS[3:]]))


@pytest.mark.parametrize("column", [1, 3])
def test_an_unclosed_quote_swallows_no_rows(table, column):
    rows = [list(row) for row in ROWS]
    rows[7][column] = '"' + rows[7][column]
    dataset = table(text(rows))
    assert dataset.cells(range(12)) == rows
    assert "line 9" in dataset.notes[0]


def test_what_comes_late_in_a_large_file_is_still_read_right(write):
    filler = "x" * 180
    head = "code,size,note\n" + "".join(f"{row % 7},2,{filler}\n" for row in range(52_000))
    path = write(head + "007,1.7,café crème à Genève\n#5,3\n", encoding="cp1252")
    dataset = read(path)
    assert dataset.n_rows == 52_002
    assert dataset.cells([52_000, 52_001]) == [
        ["007", "1.7", "café crème à Genève"],
        ["#5", "3", ""],
    ]
    assert dataset.numbers("size")[-3:].tolist() == [2, 1.7, 3]
    assert sum(chunk.n_rows for chunk, _ in read_in_chunks(path)) == 52_002


def test_a_windows_file_full_of_currency_signs(write):
    rows = "".join(f"£{row * 7 % 90};{row % 9}\r\n" for row in range(300))
    assert read(write(f"price;n\r\n{rows}", encoding="cp1252")).numbers("price")[1] == 7


def test_symbols_in_utf_8_are_not_taken_for_windows_text(table):
    assert table("a;b\n5 €;3°\n").cells([0]) == [["5 €", "3°"]]


def test_a_large_utf_16_file(write):
    assert read(write("x\tword\n" + "1.5\t比赛\n" * 90_000, encoding="utf-16")).n_rows == 90_000


def test_a_name_with_brackets_is_not_a_pattern(table):
    table("other\n1\n2\n", "d1.csv")
    assert table(text(), "d[1].csv").n_rows == 12


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "empty"),
        ("\n ,, \n", "a.csv", "empty"),
        ("a,b\n", "a.csv", "no rows"),
        (bytes(range(256)) * 9, "a.csv", "not text"),
        ("x", "a.pkl", "could run code"),
        ("x", "a.xlsx", "damaged"),
    ],
)
def test_a_file_without_a_table_says_why(table, content, name, message):
    with pytest.raises(InputError, match=message):
        table(content, name)


def test_an_absent_column_lists_the_columns(table):
    with pytest.raises(InputError, match="height, mass, café, species"):
        table(text(), truth="kind")


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_data_past_a_limit_is_refused(table, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match=f"more than 3 {limit[4:].lower()}"):
        table(text())


def test_too_many_rows_are_refused_before_any_is_parsed(write):
    steps = []
    with pytest.raises(InputError, match="5,000,000 rows"):
        read(write("x\n" + "1\n" * 5_001_000), progress=lambda _, done: steps.append(done))
    assert steps == [None]
