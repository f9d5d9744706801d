"""A call of the engine: its inputs and options going in, and its errors, notices and rows coming out."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from . import _core
from ._engine import or_default
from ._errors import INPUT_NAMES, CoordinateError, InputError, Notice, respelt
from ._inputs import Geometries, as_layer
from ._layers import Layer, label_at
from ._options import as_texts
from ._rows import Columns, Reader
from ._tables import Frame, with_track_numbers

Rows: TypeAlias = Any  # Columns, or a frame.

_SIDES = ("a_", "b_")
_FEATURE = re.compile(r"((?:first|second) input): feature (\d+)(?: \(track '([^']*)'\))?")


def _label(layer: Layer, row: Any) -> Any:
    """Of a row's position, or of a track's id, which comes as text."""
    if isinstance(row, str):
        return row if layer.track_labels is None else label_at(layer.track_labels, int(row))
    return label_at(layer.index, row)


def _with_labels(message: str, layers: Sequence[Layer]) -> str:
    def labelled(found: re.Match[str]) -> str:
        layer = layers[min(INPUT_NAMES.index(found[1]), len(layers) - 1)]
        return f"{found[1]}, {'track' if found[3] else 'row'} {_label(layer, found[3] or int(found[2]))!r}"

    return _FEATURE.sub(labelled, message)


def _number_tracks(layers: list[Layer], options: dict[str, Any]) -> None:
    """Ids in pandas may be of any type, and in several columns, so the engine gets numbers for them."""
    shared = options.get("track_id")
    for place, side in enumerate(_SIDES[: len(layers)]):
        table, id = layers[place].table, options.get(side + "track_id", shared)
        if id is None or table is None or layers[place].track_labels is not None or not table.has(id):
            continue
        options.pop("track_id", None)
        if isinstance(table, Frame):
            layers[place], id = with_track_numbers(layers[place], id)
        options[side + "track_id"] = id


def call(
    function: Callable[..., _core.Result], layers: list[Layer], options: dict[str, Any], depth: int
) -> _core.Result:
    """Calls function(sources, options, engine). It may replace layers, and change the options to suit them.

    Notices are blamed on the caller `depth` calls further up.
    """
    engine = options.pop("engine", None) or layers[0].engine or layers[-1].engine
    for side, layer in zip(_SIDES, layers, strict=False):
        for name, value in layer.options.items():
            options.setdefault(side + name.rstrip("_"), value)
    if options.keys() & {"track_id", "a_track_id", "b_track_id"}:
        _number_tracks(layers, options)
    texts = [(name, text) for name, value in options.items() if (text := as_texts(name, value)) is not None]
    try:
        result = function([layer.source() for layer in layers], texts, or_default(engine))
    except CoordinateError as error:
        row = _label(layers[error.input], error.row)
        raise CoordinateError(error.reason, error.input, row, error.part, error.vertex) from None
    except InputError as error:
        raise InputError(_with_labels(str(error), layers)) from None
    for notice in result.notices:
        warnings.warn(_with_labels(respelt(notice), layers), Notice, stacklevel=depth + 2)
    return result


def read(
    verb: str,
    inputs: Sequence[Geometries],
    options: Mapping[str, Any],
    depth: int = 2,
    other: _core.Source | None = None,
) -> Reader:
    layers = [as_layer(data) for data in inputs if data is not None]
    return Reader(call(partial(_core.run, verb, other=other), layers, dict(options), depth), layers)


def to_rows(reader: Reader) -> Rows:
    if all(layer.index is None for layer in reader.layers):
        return Columns(reader)
    from ._frames import to_frame

    return to_frame(reader)


def run(verb: str, inputs: Sequence[Geometries], shared: Mapping[str, Any], **own: Any) -> Rows:
    return to_rows(read(verb, inputs, {**own, **shared}, 3))
