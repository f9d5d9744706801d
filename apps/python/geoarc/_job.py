"""What all verbs share: one datum and unit, snapping, and the inputs' labels on errors and results."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._engine import Engine, or_default
from ._errors import INPUT_NAMES, CoordinateError, InputError, UsageError, number
from ._inputs import Geometries, as_layer, in_form_of
from ._layers import Array, Layer, Placement
from ._rows import Columns, Table, to_frame

Rows: TypeAlias = Any  # Columns, or a frame.

_KIND_NAMES = ("points", "lines", "polygons")


def _placement(layers: list[Layer]) -> Placement:
    if all(layer.crs is None for layer in layers):
        return Placement()
    from ._crs import to_one_datum

    return to_one_datum([layer.crs for layer in layers])


def _is_in_radians(layer: Layer, has_crs: bool, asked: bool) -> bool:
    if has_crs:
        return False
    if asked and layer.radians is False:
        raise UsageError("an input was made from degrees. Make it with radians=True, or with a CRS")
    return asked or bool(layer.radians)


@contextmanager
def naming_rows(layers: list[Layer], a_is_points: bool = False) -> Iterator[None]:
    """The engine counts features, or points if it was given points, where users know labels."""
    try:
        yield
    except CoordinateError as error:
        layer, feature, part = layers[error.input], error.args[2], error.part
        if a_is_points and error.input == 0 and len(layer.feature_offsets):
            feature = int(layer.features_of(np.array([feature]))[0])
            part = error.args[2] - int(layer.feature_offsets[feature])
        raise CoordinateError(error.reason, error.input, layer.label(feature), part, error.vertex) from None


class Job:
    def __init__(
        self,
        *inputs: Geometries,
        snap: float | None = None,
        radians: bool = False,
        radius: float | None = None,
        engine: Engine | None = None,
    ) -> None:
        layers = [as_layer(data) for data in inputs]
        self._engine = engine or layers[0].engine or layers[-1].engine
        self.datum, self.body_radius, moves, have_crs = _placement(layers)
        self.radians = bool(radians)
        self.radius = self.body_radius if radius is None else number("radius", radius)
        self.layers = [
            layer.placed(move, _is_in_radians(layer, has_crs, self.radians))
            for layer, move, has_crs in zip(layers, moves, have_crs, strict=False)
        ]
        if snap is not None:
            self._snap(number("snap", snap))
        self.a, self.b = self.layers[0], self.layers[-1]

    @property
    def engine(self) -> Engine:
        return or_default(self._engine)

    @property
    def crs(self) -> Any:
        """That of the results."""
        return None if self.radians else self.datum

    @property
    def sphere(self) -> _core.Sphere:
        return _core.Sphere(self.radius, self.radians)

    def _snap(self, distance: float) -> None:
        with self.naming_rows():
            snapped = _core.snap(self.engine, [layer.core for layer in self.layers], distance, self.radius)
        self.layers = [layer.moved_to(to) for layer, to in zip(self.layers, snapped, strict=False)]

    def require(self, input: int, dimensions: Collection[int]) -> None:
        layer = self.layers[input]
        if isinstance(layer.dimensions, int) and layer.dimensions in dimensions:
            return
        others = np.flatnonzero(~np.isin(layer.dimensions, list(dimensions)))
        if not len(others) or not len(layer.coordinates):
            return
        row = layer.label(int(layer.features_of(others[:1])[0]))
        found = _KIND_NAMES[np.ravel(layer.dimensions)[others[0]]]
        wanted = " or ".join(_KIND_NAMES[dimension] for dimension in dimensions)
        raise InputError(f"{INPUT_NAMES[input]}, row {row!r}: it holds {found}, where {wanted} are needed")

    def refuse_points(self) -> None:
        for name, layer in zip(INPUT_NAMES, self.layers, strict=False):
            if layer.is_points and len(layer):
                raise InputError(
                    f"{name} holds only points. Join them with geoarc.Lines() or geoarc.tracks()"
                )

    def naming_rows(self, a_is_points: bool = False) -> AbstractContextManager[None]:
        return naming_rows(self.layers, a_is_points)

    @property
    def is_pandas(self) -> bool:
        return any(layer.index is not None for layer in self.layers)

    def in_form_of(self, data: Geometries, shapes: Array) -> Geometries:
        if isinstance(data, Layer) and self.is_pandas:
            return self.rows({"geometry": shapes}, data.index)
        return in_form_of(data, shapes, self.crs)

    def rows(self, table: Table, index: Any = None) -> Rows:
        if self.is_pandas:
            return to_frame(table, None if self.radians else self.crs or "EPSG:4326", index)
        if all(layer.geometries is None for layer in self.layers):
            table.pop("geometry", None)
        return Columns(table)
