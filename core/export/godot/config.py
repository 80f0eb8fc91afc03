"""Reads and edits project.godot and .import files, and leaves every other byte as it is."""

import re
from collections.abc import Mapping

# A string, a comment, or one other character that matters.
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|;[^\n]*|[][(){}\n"]', re.DOTALL)
SECTION = re.compile(r"[\ufeff\s]*\[([^]]*)\]")
KEY = re.compile(r'[\ufeff\s]*(?:"([^"]*)"|([^\s=;]+))\s*=[ \t]*')


class Config:
    def __init__(self, data: bytes) -> None:
        self._text = data.decode(errors="surrogateescape")
        self._newline = "\r\n" if "\r\n" in self._text else "\n"
        self._parse()

    def __bytes__(self) -> bytes:
        return self._text.encode(errors="surrogateescape")

    def get(self, section: str, key: str) -> str | None:
        """The value as it is written."""
        span = self._values.get((section, key))
        return span and self._text[span[0] : span[1]]

    def set(self, section: str, values: Mapping[str, str]) -> None:
        for key, value in values.items():
            if span := self._values.get((section, key)):
                (start, end), addition = span, value
            elif section in self._ends:
                start = end = self._ends[section]
                addition = f"\n{key}={value}"
            else:
                start = end = len(self._text)
                gap = "" if not self._text else "\n" if self._text.endswith("\n") else "\n\n"
                addition = f"{gap}[{section}]\n\n{key}={value}\n"
            addition = addition.replace("\n", self._newline)
            self._text = self._text[:start] + addition + self._text[end:]
            self._parse()

    def _parse(self) -> None:
        self._values: dict[tuple[str, str], tuple[int, int]] = {}
        self._ends: dict[str, int] = {}  # of each section's last line
        self.is_whole = "\0" not in self._text
        section, start, depth, comment = "", 0, 0, None
        for token in TOKEN.finditer(self._text + "\n"):
            mark = token[0]
            depth += (mark in "[({") - (mark in "])}")
            self.is_whole &= mark != '"' and depth >= 0
            if mark.startswith(";") and not depth:
                comment = token.start()
            if mark != "\n" or depth:
                continue
            line = self._text[start : token.start() if comment is None else comment]
            end = start + len(self._text[start : token.start()].rstrip("\r"))
            if heading := SECTION.match(line):
                section = heading[1].strip()
                self._ends[section] = end
            elif key := KEY.match(line):
                span = start + key.end(), start + len(line.rstrip())
                self._values[section, key[1] or key[2]], self._ends[section] = span, end
            start, comment = token.end(), None
        self.is_whole &= not depth
