"""The manual's examples run, earlier releases' too, and its links lead somewhere."""

import re

import pytest
from checkout import ROOT
from support.manual_examples import PAGES, examples

EXAMPLES = examples("python")


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run_in_order_from_an_empty_file(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}

    for example in EXAMPLES[page]:
        exec(compile(example, page, "exec"), names)


def test_links_and_pictures_exist_and_every_picture_is_used():
    linked = {
        (page.parent / target).resolve()
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    }

    assert {path for path in linked if not path.exists()} == set()
    assert set((ROOT / "docs" / "images").iterdir()) - linked == set()
