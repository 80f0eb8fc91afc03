"""The review: one web page that needs no other file and no network."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from ..checks.findings import Finding
from ..navigation.query.storeys import Storey
from ..plans import legend
from ..plans.plan import Plan, draw_storey, storey_caption
from ..plans.svg import HEADING, MARGIN, PAPER, Sheet
from ..stealth.routing.margins import margin_words
from ..stealth.routing.walkthrough import Leg
from ..work import PAUSE, Work
from .results import plain
from .standing import Standing

HERE = Path(__file__).parent
# Each switch, with the plan's groups that it hides.
LAYERS = {
    "Guards": "guards cameras",
    "Sectors": "sectors",
    "Patrols": "patrols directions",
    "Route": "route tightest player",
    "Other Ways": "other-routes",
    "Mission": "stops doors items wires lifts links",
    "Surfaces": "surfaces",
    "Rooms": "rooms",
    "Findings": "findings",
}
FINDING = legend.Entry("Check", "Finding", "ring", {"fill": "#c4122a", "stroke": PAPER})
RING = legend.Entry("Guards", "Chaser's ring", "ring", legend.SECTOR.style)
PADDING = 18.0  # pixels round a map, for the labels at its edge
LOOKS = {"Unseen": "good", "Glimpsed": "fair", "Spotted": "bad", "Cannot be won": "bad"}


@dataclass(frozen=True, eq=False)
class Review:
    plan: Plan
    timeline: dict[str, Any]
    standing: Standing
    legs: Sequence[Leg]
    findings: Sequence[Finding] | None  # None if the level could not be checked
    totals: Mapping[str, Mapping[str, str]]  # under each heading
    notes: Sequence[str]  # what it lacks, and why


def review_html(review: Review) -> Work[str]:
    plan, figures, sheets = review.plan, [], []
    for storey in plan.storeys:
        sheet, entries = draw_storey(plan, storey, f"s{storey.number}.")
        entries += _pins(sheet, review.findings or (), storey)
        chasing = (one["places"] for one in review.timeline["guards"] if one["ring"])
        entries += [RING] * any(place[2] == storey.number - 1 for way in chasing for place in way)
        figures.append(_figure(plan, storey, sheet, entries))
        sheets.append([sheet.scale / 100, *sheet.pixels(np.zeros(2)).tolist()])
        yield PAUSE
    styles = {"guard": legend.GUARD, "camera": legend.CAMERA, "sector": legend.SECTOR}
    styles |= {"player": legend.END, "seen": legend.SEEN, "crouched": legend.CROUCHED}
    data = review.timeline | {
        "sheets": sheets,
        "cameras": [guard.name for guard in plan.guards if guard.lens is not None],
        "lens": legend.SIGNS["camera"],
        "styles": {name: entry.style for name, entry in styles.items()},
    }
    # With no "<" in it, no name can end its element.
    packed = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    style, script = ((HERE / f"page.{kind}").read_text("utf-8") for kind in ("css", "js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    standing = review.standing
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_text(plan.title)}</title>
<style>{style}</style>
</head>
<body>
<header>
<h1>{_text(plan.title)}</h1>
<p id="standing"><strong class="{LOOKS.get(standing.word, "")}">{standing.word}</strong>
{_text(standing.sentence)}.</p>
</header>
<main>
<div id="plans">
{_controls(review)}
{"".join(figures)}
</div>
<aside>
{"".join(_sections(review))}
</aside>
</main>
<footer>Made with Encounter Kit. The guards are shown undisturbed.</footer>
<script type="application/json" id="timeline">{packed}</script>
<script>{script}</script>
</body>
</html>
"""


def _text(words: str) -> str:
    return escape(plain(words))


def _pins(sheet: Sheet, findings: Iterable[Finding], storey: Storey) -> list[legend.Entry]:
    here = [(n, one) for n, one in enumerate(findings, 1) if storey.holds(one.place[2:]).all()]
    frame = (MARGIN, HEADING), (MARGIN + sheet.width, HEADING + sheet.height)
    with sheet.group(id="findings", text_anchor="middle", font_weight="bold", font_size=12):
        for number, finding in here:
            # What is out of reach can be off the map, and is then pinned to its edge.
            x, y = sheet.pixels(finding.place).clip(*frame).tolist()
            with sheet.group(id=f"finding-{number}"):
                sheet.add("circle", cx=x, cy=y, r=legend.RADII["ring"], **FINDING.style)
                sheet.text(x, y + 4, str(number), fill=PAPER)
    return [FINDING] * bool(here)


def _figure(plan: Plan, storey: Storey, sheet: Sheet, entries: list[legend.Entry]) -> str:
    legend.scale_bar(sheet)
    size = max(sheet.width, legend.LEGEND_WIDTH) + 2 * PADDING, sheet.height + PADDING + 42
    drawing = sheet.element(MARGIN - PADDING, HEADING - PADDING, *size)
    maps, keys = {one.title: one.layer for one in plan.shadings}, list[str]()
    entries = [*dict.fromkeys([*entries, legend.FLOOR])]
    for title, own in groupby(entries, lambda entry: entry.section * (entry.section in maps)):
        items = "".join(_key(entry, sheet.prefix) for entry in own)
        if title:
            keys.insert(0, f'<ul data-map="{maps[title]}"><li><b>{title}</b></li>{items}</ul>')
        else:
            keys.append(f"<ul>{items}</ul>")
    return (
        f'<figure style="--shape: {size[0] / size[1]:.3f}">'
        f'<h2>{storey_caption(plan, storey)}<time></time></h2><div class="sheet">{drawing}</div>'
        f"<figcaption>{''.join(keys)}</figcaption></figure>\n"
    )


def _key(entry: legend.Entry, prefix: str) -> str:
    sample = Sheet(np.zeros(2), np.ones(2), prefix)
    legend.swatch(sample, 2, 17, entry)
    value = f" <small>{_text(entry.value)}</small>" * bool(entry.value)
    return f"<li>{sample.element(0, 0, 28, 26)}{_text(entry.label)}{value}</li>"


def _controls(review: Review) -> str:
    maps = [f'<option value="{one.layer}">{one.title}</option>' for one in review.plan.shadings]
    # The first is shown, and sectors are clearest on a bare floor.
    maps.insert(0 if review.plan.guards else len(maps), '<option value="">No map</option>')
    switches = "".join(
        f'<label><input type="checkbox" checked value="{groups}">{name}</label>'
        for name, groups in LAYERS.items()
    )
    step, stops = review.timeline["step"], review.timeline["stops"]
    return f"""<noscript>Allow scripts to move the guards and to switch layers.</noscript>
<div id="clock"{" hidden" * (stops < 2)}>
<button id="play" type="button">Play</button>
<input id="time" type="range" aria-label="Time" min="0" max="{step * (stops - 1)}" step="{step}"
 value="0">
<output for="time"></output>
</div>
<div id="layers">
<select id="map" aria-label="Map">{"".join(maps)}</select>
<button id="zoom" type="button" aria-pressed="false">Zoom</button>
{switches}
</div>"""


def _sections(review: Review) -> Iterator[str]:
    def section(name: str, title: str, body: str) -> str:
        return f'<section id="{name}"><h2>{title}</h2>{body}</section>\n'

    if review.legs:
        yield section("walkthrough", "Walkthrough", f"<ol>{''.join(map(_leg, review.legs))}</ol>")
    if review.findings is not None:
        items = "".join(
            f'<li><button type="button" data-pin="finding-{n}">{_text(one.message)}</button></li>'
            for n, one in enumerate(review.findings, 1)
        )
        yield section("findings", "Findings", f"<ol>{items}</ol>" if items else "<p>None.</p>")
    if review.notes:
        yield section("notes", "Notes", "".join(f"<p>{_text(one)}.</p>" for one in review.notes))
    for title, totals in review.totals.items():
        rows = "".join(f"<dt>{name}</dt><dd>{_text(value)}</dd>" for name, value in totals.items())
        yield section(title.lower().replace(" ", "-"), title, f"<dl>{rows}</dl>")


def _leg(leg: Leg) -> str:
    details = [f"At {leg.end:.1f} s"]
    if leg.noticed_at is not None:
        details.append(f"noticed by {leg.cause}" if leg.cause else "noticed")
    elif leg.margin is not None:
        details += [f"margin {margin_words(leg.margin)}", *filter(None, [leg.cause])]
    look = ' class="noticed"' * (leg.noticed_at is not None)
    return (
        f'<li{look}><button type="button" data-end="{leg.end:.3f}">{_text(leg.words)}'
        f"<small>{_text(', '.join(details))}</small></button></li>"
    )
