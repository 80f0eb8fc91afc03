"""blender --command encounter check FILE…"""

import argparse
import re
import time
import traceback
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...core.checks.findings import Report
from ...core.errors import EncounterError
from ...core.export.files import Drafts
from ...core.export.ownership import SavedFiles
from ...core.review.page import review_html
from ...core.review.results import Result, junit_xml, plain
from ...core.review.standing import failure_of, standing_of
from ...core.stealth.routing.margins import LONGEST_MARGIN
from ...core.work import finish
from ..baking.bakes import has_bake, registered_kinds
from ..context import Context, current_context
from ..live.judging import judge_level
from ..reading.level import read_hidden_instances
from ..scene import notices
from ..scene.formats import require_known_format
from ..scene.settings import peek, settings
from ..ui.saving import sender_of
from .reading import read_review

PASSED, FAILED = 0, 1  # argparse leaves with 2
LONGEST_NAME = 100  # bytes of a review's file name
NO_MISSION = "No scene has a mission: click Add Goal, and save the file"

_handles: list[Any] = []


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("encounter", main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())


def main(arguments: list[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as leaving:
        return int(leaving.code or PASSED)
    results, reviews = [], set[str]()
    for file in dict.fromkeys(options.files):
        for result in _check_file(file, options, reviews):
            print(*result.lines, sep="\n", flush=True)
            results.append(result)
    failed = sum(result.status != "PASS" for result in results)
    print(f"{len(results) - failed} passed, {failed} failed", flush=True)
    if options.junit:
        try:
            _make_folder(options.junit.parent)
            with Drafts() as drafts, drafts.open(options.junit) as report:
                report.write(junit_xml(results))
        except EncounterError as error:
            print(plain(f"ERROR {error}"), flush=True)
            return FAILED
    return FAILED if failed else PASSED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="blender --command encounter")
    about = "Check every scene that has a mission. It changes no .blend, and runs no script in one."
    check = parser.add_subparsers(required=True, metavar="check").add_parser(
        "check", help=about, description=about
    )
    check.add_argument("files", nargs="+", metavar="FILE", help="a .blend")
    check.add_argument(
        "--min-margin",
        type=_margin,
        metavar="SECONDS",
        help="fail unless an unseen route may be walked this much early or late",
    )
    check.add_argument("--strict", action="store_true", help="fail on any finding")
    check.add_argument("--junit", type=_xml_file, metavar="FILE.xml", help="write JUnit XML")
    check.add_argument("--review", type=_folder, metavar="FOLDER", help="write each scene's review")
    return parser


def _margin(text: str) -> float:
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text) or float(text) > LONGEST_MARGIN:
        raise argparse.ArgumentTypeError(f"give seconds from 0 to {LONGEST_MARGIN:g}, such as 0.5")
    return float(text)


def _xml_file(text: str) -> Path:
    """With its name left out, the first level would be taken for it."""
    if not text.lower().endswith(".xml"):
        raise argparse.ArgumentTypeError(f"give a name that ends in .xml, and not '{text}'")
    return Path(text).absolute()


def _folder(text: str) -> Path:
    if not text or Path(text).is_file() or text.lower().endswith(".html"):
        raise argparse.ArgumentTypeError(f"give a folder, and not '{text}'")
    return Path(text).absolute()


def _check_file(file: str, options: argparse.Namespace, reviews: set[str]) -> Iterator[Result]:
    try:
        _open(Path(file).absolute())
    except EncounterError as error:
        yield Result(file, "", "ERROR", str(error))
        return
    scenes = [scene for scene in bpy.data.scenes if not scene.library and _has_mission(scene)]
    if not scenes:
        yield Result(file, "", "FAIL", NO_MISSION)
    for scene in scenes:
        began, opened = time.perf_counter(), current_context()
        layer = opened.view_layer if scene == opened.scene else scene.view_layers[0]
        try:
            with bpy.context.temp_override(scene=scene, view_layer=layer):
                result = _check_scene(current_context(), file, options, reviews)
        except EncounterError as error:
            result = Result(file, scene.name, "ERROR", str(error))
        except Exception as error:  # the other levels are still checked, and reported
            traceback.print_exc()
            result = Result(file, scene.name, "ERROR", f"The check stopped on {error!r}")
        warnings = notices.take()
        if bpy.app.autoexec_fail:
            warnings.append(f"The file's scripts were not run: {bpy.app.autoexec_fail_message}")
        details = [*result.details, *(f"WARNING: {warning}" for warning in warnings)]
        yield replace(result, details=details, seconds=time.perf_counter() - began)


def _open(path: Path) -> None:
    if not path.is_file():
        raise EncounterError("That is a folder" if path.is_dir() else "There is no such file")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        reason = str(error).strip().removeprefix("Error: ")
        raise EncounterError(f"Blender cannot read it: {reason}") from None
    # A level that has lost its walls could well pass.
    for kind in ("objects", "collections", "meshes", "curves", "node_groups", "actions"):
        if lost := next((block for block in getattr(bpy.data, kind) if block.is_missing), None):
            raise EncounterError(
                f"'{lost.name}' is missing: it is linked from {lost.library.filepath}"
            )


def _has_mission(scene: Scene) -> bool:
    """One whose goal was deleted still counts, so that it fails."""
    return peek(scene, "route_goal") is not None or has_bake(scene, registered_kinds["ROUTE"])


def _check_scene(
    context: Context, file: str, options: argparse.Namespace, reviews: set[str]
) -> Result:
    scene = context.scene
    require_known_format(scene)
    context.evaluated_depsgraph_get()
    read_hidden_instances(context)
    report = finish(judge_level(context))
    standing = standing_of(report, settings(scene).lose_on)
    failure = failure_of(report, standing, options.min_margin, options.strict)
    details = [f"{finding.kind}: {finding.message}" for finding in report.findings]
    if options.review:
        path = options.review / _review_name(f"{Path(file).stem}-{scene.name}", reviews)
        try:
            _save_review(context, report, path)
        except EncounterError as error:
            return Result(file, scene.name, "ERROR", f"There is no review. {error}", details)
        details.append(f"Review: {path}")
    if failure:
        return Result(file, scene.name, "FAIL", failure, details)
    return Result(file, scene.name, "PASS", standing.sentence, details)


def _review_name(wanted: str, taken: set[str]) -> str:
    """One that stays in its folder, and that no other review of this run has on any disk."""
    stem = re.sub(r"[^\w-]+", "_", wanted).encode()[:LONGEST_NAME].decode(errors="ignore")
    names = (stem + f"-{number}" * (number > 1) + ".html" for number in count(1))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _save_review(context: Context, report: Report, path: Path) -> None:
    page = finish(review_html(finish(read_review(context, report))))
    _make_folder(path.parent)
    files = SavedFiles(path, (), sender_of(context.scene), is_confirmed=False)
    with files.saving(), files.open(path) as file:
        file.write(page.encode())
    for warning in files.warnings:
        notices.tell(warning)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise EncounterError(f"Cannot make the folder {folder} ({error.strerror})") from None
