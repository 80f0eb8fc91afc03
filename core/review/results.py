"""The command line's results, for the console and as JUnit XML."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from xml.etree import ElementTree

from ..plans.svg import UNWRITABLE

TAGS = {"FAIL": "failure", "ERROR": "error"}


@dataclass(frozen=True)
class Result:
    file: str
    scene: str  # empty if it is about the whole file
    status: Literal["PASS", "FAIL", "ERROR"]  # an error is what could not be judged
    message: str
    details: Sequence[str] = ()
    seconds: float = 0.0

    @property
    def lines(self) -> list[str]:
        """No name can begin a line, where a CI service would take it for a command."""
        where = self.file + f", scene '{self.scene}'" * bool(self.scene)
        head = f"{self.status:<5} {where}: {self.message}"
        return [plain(line) for line in (head, *(f"      {one}" for one in self.details))]


def plain(text: str) -> str:
    return UNWRITABLE.sub(" ", text)


def junit_xml(results: Sequence[Result]) -> bytes:
    """A suite for each file, and a case for each scene."""
    root = ElementTree.Element("testsuites", _counts(results), name="Encounter Kit")
    for file, group in groupby(results, lambda result: plain(result.file)):
        own = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _counts(own), name=file)
        for result in own:
            names = {"classname": file, "name": plain(result.scene) or file}
            case = ElementTree.SubElement(suite, "testcase", names, time=f"{result.seconds:.3f}")
            text = "\n".join(map(plain, (result.message, *result.details)))
            if tag := TAGS.get(result.status):
                ElementTree.SubElement(case, tag, message=plain(result.message)).text = text
            else:
                ElementTree.SubElement(case, "system-out").text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _counts(results: Sequence[Result]) -> dict[str, str]:
    statuses = [result.status for result in results]
    return {
        "tests": str(len(results)),
        "failures": str(statuses.count("FAIL")),
        "errors": str(statuses.count("ERROR")),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
