"""The code in today's manual, and in that of the first release."""

import re

from checkout import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FIRST_RELEASE = ROOT / "tests" / "fixtures" / "manual_format_1.txt"


def examples(language):
    """Each page's examples in order, by such names as "floors.md" and "first-floors.md"."""
    texts = {page.name: page.read_text("utf-8") for page in PAGES}
    for page in FIRST_RELEASE.read_text("utf-8").split("\n=== ")[1:]:
        name, _, text = page.partition("\n")
        texts[f"first-{name}"] = text
    block = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return {name: found for name, text in texts.items() if (found := block.findall(text))}
