import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)


def test_the_example_lesson_is_valid(tmp_path):
    from iserca.study.lessons import read_lesson

    for example in blocks(ROOT / "docs" / "teaching.md", "toml"):
        (tmp_path / "mine.toml").write_text(example, "utf-8")
        assert len(read_lesson(tmp_path / "mine.toml").steps) == example.count("[[step]]")


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_ci_runs_the_readme_s_test_command():
    (command,) = (line for line in blocks(PAGES[0], "sh")[0].splitlines() if "pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text()
