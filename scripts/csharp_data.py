"""Writes the C# data classes from the export's schema: python scripts/csharp_data.py"""

import json
from collections.abc import Iterator
from typing import Any

from checkout import ROOT

PATH = ROOT / "runtime" / "csharp" / "EncounterKitExport.cs"
TYPES = {"number": "float", "integer": "int", "string": "string", "boolean": "bool"}
# A round's time adds up again with each round, and would drift in 32 bits.
PRECISE = ("patrol_rule", "leg")
HEAD = """\
// SPDX-License-Identifier: MIT
// Generated from export.schema.json by csharp_data.py.
using System;

namespace EncounterKit
{
"""


def class_name(record: str) -> str:
    return f"EncounterKit{record.title().replace('_', '')}{'' if record == 'vector' else 'Data'}"


def type_of(name: str, field: Any, unnamed: dict[str, Any], precise: bool) -> str:
    if "$ref" in field:
        return class_name(field["$ref"].rpartition("/")[2])
    if field["type"] == "array":
        return type_of(name, field["items"], unnamed, precise) + "[]"
    if field["type"] == "object":
        unnamed[name] = field
        return class_name(name)
    return "double" if precise and field["type"] == "number" else TYPES[field["type"]]


def class_lines(record: str, described: Any) -> Iterator[str]:
    unnamed: dict[str, Any] = {}
    title = "EncounterKitExport" if record == "export" else class_name(record)
    yield from ("", *summary(described, "    "), "    [Serializable]")
    yield from (f"    public class {title}", "    {")
    for name, field in described["properties"].items():
        yield from summary(field, "        ")
        kind = type_of(f"{record}_{name}", field, unnamed, record in PRECISE)
        yield f"        public {kind} {name};"
    yield "    }"
    for name, inner in unnamed.items():
        yield from class_lines(name, inner)


def summary(described: Any, indent: str) -> list[str]:
    words = described.get("description")
    return [f"{indent}/// <summary>{words}</summary>"] if words else []


def text() -> str:
    schema = json.loads((ROOT / "docs" / "export.schema.json").read_text(encoding="utf-8"))
    records = {"export": schema} | schema["$defs"]
    del records["vector"]  # it has arithmetic, and a file of its own
    lines = [line for record in records.items() for line in class_lines(*record)]
    return HEAD + "\n".join(lines[1:]) + "\n}\n"


if __name__ == "__main__":
    PATH.write_text(text(), encoding="utf-8", newline="\n")
