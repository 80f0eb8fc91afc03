"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from checkout import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples_in, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_in_order_from_an_empty_file(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}

    for example in examples_in(page):
        exec(compile(example, str(page), "exec"), names)


def test_links_and_pictures_exist_and_every_picture_is_used():
    linked = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    }

    assert {path for path in linked if not path.exists()} == set()
    assert set((ROOT / "docs" / "images").iterdir()) - linked == set()
