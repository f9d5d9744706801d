"""The engine's exceptions and notices, as Python's."""

import keyword
import re
from collections.abc import Hashable

INPUT_NAMES = ("first input", "second input")

# Text in quotes, which is the user's, or an option with any value that advice gives it.
_OPTION = re.compile(
    r"(?<!\w)'[^']*'|(?<![\w-])--([a-z][a-z0-9-]*)"
    r"(?: (arc|linear|auto|none|any|line|\d[\w.]*\b|[A-Z]{3,}[\w:=,]*\b|lon=\S*[^\s.]))?"
)


class Error(Exception):
    """The base of all that geoarc raises."""


class UsageError(Error, ValueError):
    """An argument that makes no sense, whatever the data."""


class InputError(Error, ValueError):
    """Data that is ambiguous, of the wrong kind or past a stated limit."""


class DeviceError(Error, RuntimeError):
    """The GPU is missing, or a CUDA call failed."""


class CoordinateError(InputError):
    """A refused vertex or arc. `input` is 0 or 1, and `row` an index label or else a position."""

    def __init__(self, reason: str, input: int, row: Hashable, part: int, vertex: int) -> None:
        super().__init__(reason, input, row, part, vertex)
        self.reason, self.input, self.row, self.part, self.vertex = reason, input, row, part, vertex

    def __str__(self) -> str:
        place = f"row {self.row!r}, part {self.part}, vertex {self.vertex}"
        return f"{INPUT_NAMES[self.input]}, {place}: {self.reason}"


class Notice(UserWarning):
    """Something was left out or changed, or may not be what you meant."""


for _type in (Error, UsageError, InputError, DeviceError, CoordinateError, Notice):
    _type.__module__ = "geoarc"  # As tracebacks should show them.


def respelt(message: str) -> str:
    """A message of the engine's, with `--b-edges linear` as `b_edges="linear"`."""

    def as_argument(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        name = found[1].replace("-", "_") + "_" * keyword.iskeyword(found[1])
        return f'{name}="{found[2]}"' if found[2] else f"`{name}`"

    return _OPTION.sub(as_argument, message)
