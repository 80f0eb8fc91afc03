"""Writes the README and docs/ as web pages into manual/, which ships in the zip."""

import html
import re
import shutil

import markdown
from checkout import ROOT

DOCS, MANUAL = ROOT / "docs", ROOT / "manual"
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
  :root {{ color-scheme: light dark; }}
  body {{ font: 17px/1.55 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto;
    padding: 0 1rem; }}
  img {{ max-width: 100%; border-radius: 6px; }}
  table {{ border-collapse: collapse; margin: 1rem 0; }}
  th, td {{ border-bottom: 1px solid #8884; padding: .35rem .7rem; text-align: left;
    vertical-align: top; }}
  pre {{ background: #8882; padding: .8rem; border-radius: 6px; overflow-x: auto; }}
  code {{ font-size: .88em; }}
</style>
<nav><a href="index.html#manual">Encounter Kit: all pages</a></nav>
{body}
</html>
"""


def as_html(text: str) -> str:
    body = markdown.markdown(text, extensions=["tables", "fenced_code", "toc"])
    body = re.sub(r'href="(?:docs/|\.\./)?([\w-]+)\.md', r'href="\1.html', body)
    body = body.replace('="docs/', '="')
    return PAGE.format(title=html.escape(text.partition("\n")[0].lstrip("# ")), body=body)


def main() -> None:
    shutil.rmtree(MANUAL, ignore_errors=True)
    shutil.copytree(DOCS, MANUAL, ignore=shutil.ignore_patterns("*.md"))
    sources = {"index": ROOT / "README.md", "CHANGELOG": ROOT / "CHANGELOG.md"}
    sources |= {path.stem: path for path in DOCS.glob("*.md")}
    for name, source in sources.items():
        (MANUAL / f"{name}.html").write_text(as_html(source.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
