"""Pasted text to a position or a rotation. Nothing is evaluated or guessed."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Floats, Vec3
from .axes import ENGINES, Engine
from .literals import rotation_literal, vector_literal

LONGEST_TEXT = 1000
# Beyond this a float32 position has lost its metres, and soon overflows.
LARGEST_NUMBER = 1e12
# Whole "degrees" beyond this are far more likely to be Unreal 3's units than three full turns.
MOST_WHOLE_DEGREES = 1080
FULL_TURN = 6.3  # radians, however they are rounded
# Of a quaternion's length, from printing it with one decimal.
QUATERNION_ROUNDING = 0.1

Kind = Literal["vector", "euler", "rotator", "rot", "quaternion", "bare"]

_UNREAL, _Y_UP = ("UNREAL", "UNREAL3"), ("UNITY", "GODOT")
_CONSTRUCTORS: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "": ("bare", tuple(ENGINES)),
    "vect": ("vector", ("UNREAL3", "UNREAL")),
    "fvector": ("vector", _UNREAL),
    "rot": ("rot", ("UNREAL3", "UNREAL")),
    "frotator": ("rotator", _UNREAL),
    "vector3": ("vector", _Y_UP),
    "quaternion.euler": ("euler", ("UNITY",)),
    "quaternion": ("quaternion", _Y_UP),
}
_NAMESPACES = {"unityengine": ("UNITY",), "godot": ("GODOT",)}
_FIELDS: dict[tuple[str, ...], Kind] = {
    ("x", "y", "z"): "vector",
    ("x", "y", "z", "w"): "quaternion",
    ("pitch", "yaw", "roll"): "rotator",
    ("p", "y", "r"): "rotator",
}

# Not NFKC, which would also read 1² as 12.
_PLAIN = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | {"、": ",", "､": ",", "−": "-", "–": "-"}
    | dict.fromkeys("\ufeff\u200b\u200e\u200f\"'`“”‘’", "")
)
_COMMENT_OR_FENCE = re.compile(r"(//|#).*|/\*.*?\*/|^ *```[\w#+]*\s*$", re.MULTILINE)
_CALL = re.compile(
    r"(?:(?P<variable>[\w$@][\w .:$/]*?) ?[=:] ?)?(?:new ?)?(?:(?P<namespace>unityengine|godot)\.)?"
    r"(?P<name>[a-z][\w. ]*?)? ?(?:\((?P<round>[^()]*)\)|\{(?P<curly>.*)\}|\[(?P<square>.*)\])"
)
_EULER_OF_VECTOR = re.compile(r"(?<=euler) ?\( ?(?:new ?)?vector3 ?(\([^()]*\)) ?\)")
# The properties that Godot keeps in radians, in GDScript and in C#.
_IN_RADIANS = re.compile(r"(?:.*\.)?(?:global_?)?rotation|.*(?:radians|_rad)")
_UNITYS_OWN = re.compile(r"^m_local|transform\.(?:local|position|rotation|eulerangles)")
# What a value is, by how the name that it is given ends.
_QUANTITIES = {
    "position": r"position|location|translation|origin|(?:\b|_)pos",
    "rotation": r"rotation|degrees|radians|euler|angles(?:hint)?|(?:\b|_)rot",
    "scale": r"scale(?:3d)?",
    "direction": r"forward|facing|direction|normal|(?:\b|_)dir|\.(?:up|right)|basis\.[xyz]",
    "velocity": r"velocity",
}
_FIELD = re.compile(r"(?:([a-z]+)[=:])?(.*)")
_NUMBER = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?)f?")


@dataclass(frozen=True, eq=False)
class _Pasted:
    kind: Kind
    numbers: Floats
    variable: str  # what the text assigns to or is labelled as, if anything
    is_assigned: bool
    has_decimals: bool


def read_position(text: str, engine: Engine) -> Vec3:
    """The point in metres on Blender's axes."""
    pasted = _parse(text, engine, vector_literal(engine, np.zeros(3)))
    _require("position", pasted)
    return engine.point_to_blender(pasted.numbers)


def read_rotation(text: str, engine: Engine) -> Floats:
    """The rotation (3, 3) on Blender's axes."""
    pasted = _parse(text, engine, rotation_literal(engine, np.zeros(3)))
    _require("rotation", pasted)
    if pasted.kind == "quaternion":
        return engine.quaternion_to_blender(pasted.numbers)
    if not engine.is_unreal:
        in_radians = engine.name == "GODOT" and _is_in_radians(pasted)
        return engine.angles_to_blender(
            np.degrees(pasted.numbers) if in_radians else pasted.numbers
        )
    if pasted.kind not in ("rot", "rotator"):
        raise EncounterError(
            "Unreal orders its angles in two ways, so name them: (Pitch=0,Yaw=0,Roll=0)"
        )
    if pasted.kind == "rot" or engine.has_whole_angles:
        if (pasted.numbers % 1).any() or (pasted.kind == "rotator" and pasted.has_decimals):
            raise EncounterError(
                "Unreal 3's angles are whole numbers, 65536 to a turn: for degrees,"
                " choose Unreal and paste (Pitch=0,Yaw=0,Roll=0)"
            )
        return ENGINES["UNREAL3"].angles_to_blender(pasted.numbers)
    if not pasted.has_decimals and np.abs(pasted.numbers).max() > MOST_WHOLE_DEGREES:
        raise EncounterError(
            "These angles look like Unreal 3's: choose Unreal 3, or add .0 if they are degrees"
        )
    return engine.angles_to_blender(pasted.numbers)


def _require(wanted: str, pasted: _Pasted) -> None:
    named = (name for name, end in _QUANTITIES.items() if re.search(f"(?:{end})$", pasted.variable))
    found = next(named, wanted) if pasted.kind in ("vector", "bare") else "rotation"
    if found != wanted:
        has_field = found in ("position", "rotation")
        cure = f"paste it into {found.title()}" if has_field else f"copy the {wanted} instead"
        raise EncounterError(f"The text is a {found}: {cure}")


def _is_in_radians(pasted: _Pasted) -> bool:
    """Whether Godot's angles are, going by what they are assigned to, or else by their size."""
    if pasted.is_assigned and _IN_RADIANS.fullmatch(pasted.variable):
        return True
    is_in_doubt = "rotation" in pasted.variable or 0 < np.abs(pasted.numbers).max() <= FULL_TURN
    if is_in_doubt and "deg" not in pasted.variable:
        raise EncounterError(
            "These angles may be radians or degrees: put 'rotation =' before radians,"
            " or 'rotation_degrees =' before degrees"
        )
    return False


def _parse(text: str, engine: Engine, example: str) -> _Pasted:
    if len(text) > LONGEST_TEXT:
        raise EncounterError(f"The text is too long to be one value: copy just {example}")
    plain = " ".join(_COMMENT_OR_FENCE.sub("", text).translate(_PLAIN).lower().split()).rstrip(
        ";, "
    )
    if not plain:
        raise EncounterError(f"There is nothing to paste: copy a value such as {example}")
    call = _CALL.fullmatch(_EULER_OF_VECTOR.sub(r"\1", plain))
    parts = call.groupdict("") if call else {}
    name = parts.get("name", "").replace(" ", "")
    body = parts["round"] + parts["curly"] + parts["square"] if call else plain
    if name not in _CONSTRUCTORS or re.search(r"[(){}\[\]]", body):
        raise EncounterError(
            f"Cannot read {_excerpt(text)}: paste one value of plain numbers, such as {example}"
        )
    kind, engines = _CONSTRUCTORS[name]
    engines = _NAMESPACES.get(parts.get("namespace", ""), engines)
    variable = parts.get("variable", "").partition(":")[0].strip()  # less GDScript's type
    engines = ("UNITY",) if _UNITYS_OWN.search(variable) else engines
    labels, words = _split(body)
    if any(labels):
        named_kind, words = _in_order(labels, words)
        if kind == "bare":
            kind = named_kind
            engines = _UNREAL if "=" in body or kind == "rotator" else engines
        elif (named_kind == "rotator") != (kind in ("rot", "rotator")):
            raise EncounterError(f"The names in {_excerpt(text)} do not fit: write {example}")
    numbers = np.array([_number(word, example) for word in words])
    if kind == "bare" and len(numbers) == 4 and not engine.is_unreal:
        kind = _printed_quaternion(numbers, body)
    if len(numbers) != (wanted := 4 if kind == "quaternion" else 3):
        raise EncounterError(
            f"Found {len(numbers)} numbers where {wanted} belong: write decimals with a point,"
            " and no thousands separators"
        )
    if engine.name not in engines:
        choices = " or ".join(ENGINES[other].label for other in engines)
        raise EncounterError(
            f"{_excerpt(text)} is not how {engine.label} writes it: choose {choices} first"
        )
    return _Pasted(kind, numbers, variable, "=" in plain, "." in "".join(words))


def _printed_quaternion(numbers: Floats, body: str) -> Kind:
    if re.search(r"\d,\d", body) and "." not in body and ", " in body:
        return "bare"  # three numbers, one with a decimal comma
    if abs(np.linalg.norm(numbers) - 1) > QUATERNION_ROUNDING:
        raise EncounterError(
            "Found 4 numbers, and they are no quaternion of length 1: give three, with points"
            " for decimals"
        )
    return "quaternion"


def _split(body: str) -> tuple[list[str], list[str]]:
    """Each value's name ("" without one) and its text."""
    body = re.sub(r" ?([=:]) ?", r"\1", body)
    body = re.sub(r"(^|[=:,; ])([+-]) ", r"\1\2", body.strip()) if "," in body else body
    # Where commas divide the values, a space may not: "1 000, 2" has two numbers, not three.
    divider = r" ?[,;] ?| (?=[a-z]+[=:])" if re.search("[,;]", body) else " "
    if ";" in body:
        divider = " ?; ?"  # so that a decimal comma beside semicolons is refused, not split
    fields = [_FIELD.findall(field)[0] for field in re.split(divider, body.strip(" ,"))]
    return [label for label, _ in fields], [word for _, word in fields]


def _in_order(labels: list[str], words: list[str]) -> tuple[Kind, list[str]]:
    if not all(labels):
        raise EncounterError(
            f"The number {words[labels.index('')]!r} has no name: write decimals with a point,"
            " and no thousands separators"
        )
    for names, kind in _FIELDS.items():
        if sorted(labels) == sorted(names):
            return kind, [words[labels.index(name)] for name in names]
    found = ", ".join(label.capitalize() for label in labels)
    raise EncounterError(f"Found {found}: give X, Y and Z, or Pitch, Yaw and Roll, once each")


def _number(word: str, example: str) -> float:
    match = _NUMBER.fullmatch(word)
    if not match:
        raise EncounterError(
            f"{_excerpt(word)} is not a plain number with a decimal point: write {example}"
        )
    value = float(match[1])
    if abs(value) > LARGEST_NUMBER:
        raise EncounterError(f"{_excerpt(word)} is too large: stay within {LARGEST_NUMBER:g}")
    return value


def _excerpt(text: str, longest: int = 40) -> str:
    line = " ".join(text.split())
    return f"'{line}'" if len(line) <= longest else f"'{line[:longest]}…'"
