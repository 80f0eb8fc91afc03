"""Which of a playtest's actions are held down, on any keyboard layout."""

from collections.abc import Mapping, Sequence

QWERTY = "QWERTYUIOPASDFGHJKLZXCVBNM"
# What other alphabets have on those keys. Blender gives their letters no type on Linux.
LAYOUTS = (
    "йцукенгшщзфывапролдячсмить",  # Russian
    "йцукенгшщзфівапролдячсмить",  # Ukrainian
    ";ςερτυθιοπασδφγηξκλζχψωβνμ",  # Greek
    "/'קראטוןםפשדגכעיחלךזסבהנמצ",  # Hebrew
    "ضصثقفغعهخحشسيبلاتنمئءؤرﻻىة",  # Arabic
    "ضصثقفغعهخحشسیبلاتنمظطزرذدپ",  # Persian
    "ๆไำพะัีรนยฟหกดเ้่าสผปแอิืท",  # Thai
)
LATIN = {
    shape: key
    for layout in reversed(LAYOUTS)
    for letter, key in zip(layout, QWERTY, strict=True)
    for shape in (letter, letter.upper())
}
UNNAMED = ""  # the type of such a letter


class Keyboard:
    def __init__(self, keys: Mapping[str, Sequence[str]]) -> None:
        self._keys = keys
        self._down: list[tuple[str, str]] = []  # each event's type and its key, the latest last

    def holds(self, action: str) -> bool:
        return any(key in self._keys[action] for _, key in self._down)

    def actions_of(self, key: str) -> list[str]:
        return [action for action, keys in self._keys.items() if key in keys]

    def press(self, kind: str, letter: str = "", *, is_repeat: bool = False) -> list[str]:
        """The actions that this begins."""
        pressed = kind, kind if self.actions_of(kind) else LATIN.get(letter, kind)
        if pressed in self._down and (is_repeat or kind != UNNAMED):
            return []
        if is_repeat and kind == UNNAMED:
            self.release(kind)  # the last release was another key's, after all
        if not kind.startswith("WHEEL"):  # which is never released
            self._down.append(pressed)
        return [] if is_repeat else self.actions_of(pressed[1])

    def release(self, kind: str) -> None:
        """An unnamed key's release has no letter either: it is taken for the latest one's."""
        places = [place for place, (down, _) in enumerate(self._down) if down == kind]
        if places:
            del self._down[places[-1]]

    def release_all(self) -> None:
        self._down.clear()
