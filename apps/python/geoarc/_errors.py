"""The engine's exceptions, as Python's."""

from collections.abc import Hashable
from enum import Enum
from typing import Any, TypeVar

_Choice = TypeVar("_Choice", bound=Enum)

INPUT_NAMES = ("first input", "second input")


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


for _type in (Error, UsageError, InputError, DeviceError, CoordinateError):
    _type.__module__ = "geoarc"  # As tracebacks should show them.


def number(name: str, value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise UsageError(f"{name} must be a plain number, not {value!r}")
    return float(value)


def choose(choices: type[_Choice], name: str) -> _Choice:
    if name not in choices.__members__:
        raise UsageError(f"{name!r} is not one of {', '.join(choices.__members__)}")
    return choices[name]
