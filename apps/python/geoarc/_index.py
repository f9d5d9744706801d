"""A layer that is read and indexed once."""

from collections.abc import Callable
from copy import copy
from dataclasses import fields, replace
from functools import partial

import numpy as np

from ._engine import Engine, or_default
from ._inputs import Geometries, as_layer
from ._job import Job, naming_rows
from ._layers import Layer, Move


class Index(Layer):
    """A layer that is kept with its spatial index, for many calls of `intersect`, `nearest` and `on_arc`.

    It stands for its input in any verb, with the same results, and holds its own copy of the coordinates.

    radians: its coordinates are radians, unless it has a CRS.
    engine: the one that builds it. Calls that are given the index run there.
    """

    def __init__(self, lines: Geometries, *, radians: bool = False, engine: Engine | None = None) -> None:
        given = as_layer(lines)
        source = Layer(**{field.name: getattr(given, field.name) for field in fields(given)})
        if source.geometries is None or given is lines:  # Then the arrays are the caller's.
            for name in ("coordinates", "part_offsets", "feature_offsets", "polygon_offsets"):
                setattr(source, name, np.array(getattr(source, name)))
        source.geometries, source.engine = copy(source.geometries), None
        self._source = source
        self._kept: dict[Move, Layer] = {}
        vars(self).update(vars(source))
        self.engine = or_default(engine)
        self.radians = bool(Job(self, radians=radians).a.radians)

    def __reduce__(self) -> tuple[Callable[[Layer], "Index"], tuple[Layer]]:
        """It is built anew, on the default engine."""
        return partial(Index, radians=bool(self.radians)), (self._source,)

    def placed(self, move: Move, radians: bool) -> Layer:
        """An input on another datum brings both to WGS 84, which takes a second index."""
        if move not in self._kept:
            layer = replace(self._source.placed(move, radians))
            with naming_rows([layer]):
                layer.indexed = layer.core.indexed(or_default(self.engine))
            self._kept[move] = layer
        return self._kept[move]
