"""The code in today's manual, and in those of the earlier releases."""

import re
import shlex

from checkout import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
RELEASES = {"first": "manual_format_1.txt", "second": "manual_format_2.txt"}


def examples(language):
    """Each page's examples in order, by such names as "floors.md" and "first-floors.md"."""
    texts = {page.name: page.read_text("utf-8") for page in PAGES}
    for release, file in RELEASES.items():
        for page in (ROOT / "tests" / "fixtures" / file).read_text("utf-8").split("\n=== ")[1:]:
            name, _, text = page.partition("\n")
            texts[f"{release}-{name}"] = text
    block = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return {name: found for name, text in texts.items() if (found := block.findall(text))}


def commands(page):
    """The arguments of each line of a page's shell examples, less the program."""
    lines = "".join(examples("sh")[page]).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines]
