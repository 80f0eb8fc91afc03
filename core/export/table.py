"""Curves as CSV, laid out as Unreal's curve tables are: a row a curve, and a column a time."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from ..engines.literals import number_text
from ..numerics.arrays import Floats
from .motions import Curve

DECIMALS = 6
# A spreadsheet runs a cell that starts with one of these signs, even after spaces. Where it
# divides cells by semicolons or tabs, our quotes mean nothing and a cell can start inside a name.
BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@－＝＋＠])')


def table_chunks(times: Floats, curves: Sequence[Curve]) -> Iterator[bytes]:
    # Without the byte order mark, Excel reads UTF-8 names in the local code page.
    yield "\ufeff".encode() + _row("Name", times)
    for curve in curves:
        yield _row(f"{curve.owner}.{curve.name}", curve.values)


def _row(name: str, values: Floats) -> bytes:
    name = BEFORE_A_FORMULA.sub("'", name)
    line = io.StringIO()
    csv.writer(line).writerow([name, *(number_text(value, DECIMALS) for value in values.tolist())])
    return line.getvalue().encode()
