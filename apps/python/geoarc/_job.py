"""What all verbs share: inputs of any form, one datum, and the inputs' labels on errors and results."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from ._core import EARTH_RADIUS
from ._errors import INPUT_NAMES, CoordinateError, InputError, UsageError
from ._layers import Layer, Points
from ._rows import Columns, Table, to_frame

# Neither can be narrower, since GeoPandas and shapely are optional and ship no types.
Geometries: TypeAlias = Any
Rows: TypeAlias = Any

_KIND_NAMES = ("points", "lines", "polygons")


def _is_instance(data: object, module: str, *names: str) -> bool:
    """Imports nothing: whoever holds an instance has imported its module."""
    return sys.modules.get(module) is not None and isinstance(
        data, tuple(getattr(sys.modules[module], n) for n in names)
    )


def as_layer(data: Geometries) -> Layer:
    if isinstance(data, Layer):
        return data
    if _is_instance(data, "geopandas", "GeoDataFrame"):
        data = data.geometry
    if _is_instance(data, "pandas", "DataFrame"):
        raise UsageError("a DataFrame has no geometry. Use geoarc.tracks() or geoarc.Points() on it")
    array = np.asarray(data)
    if array.dtype.kind in "fiu":
        return Points(data)
    if array.dtype != object or array.ndim > 1:
        raise UsageError(f"a {type(data).__name__} is no array of geometries or coordinates")
    from . import _shapes

    layer = _shapes.to_layer(np.atleast_1d(array))
    layer.crs = getattr(data, "crs", None)
    if _is_instance(data, "pandas", "Series"):
        layer.index = data.index
    return layer


class Job:
    def __init__(self, *inputs: Geometries, radius: float | None = None) -> None:
        self.layers = [as_layer(data) for data in inputs]
        self.crs: Any = None
        self.body_radius = EARTH_RADIUS
        if any(layer.crs is not None for layer in self.layers):
            from ._crs import to_one_datum

            self.layers, self.crs, self.body_radius = to_one_datum(self.layers)
        self.radius = self.body_radius if radius is None else radius
        self.a, self.b = self.layers[0], self.layers[-1]

    def require(self, input: int, dimensions: Collection[int]) -> None:
        layer = self.layers[input]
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

    @contextmanager
    def naming_rows(self, a_is_points: bool = False) -> Iterator[None]:
        """The engine counts features, or points if it was given points, where users know labels."""
        try:
            yield
        except CoordinateError as error:
            layer, feature, part = self.layers[error.input], error.args[2], error.part
            if a_is_points and error.input == 0 and len(layer.feature_offsets):
                feature = int(layer.features_of(np.array([feature]))[0])
                part = error.args[2] - int(layer.feature_offsets[feature])
            raise CoordinateError(
                error.reason, error.input, layer.label(feature), part, error.vertex
            ) from None

    @property
    def is_pandas(self) -> bool:
        return any(layer.index is not None for layer in self.layers)

    def rows(self, table: Table, index: Any = None) -> Rows:
        if self.is_pandas:
            return to_frame(table, self.crs or "EPSG:4326", index)
        if all(layer.geometries is None for layer in self.layers):
            table.pop("geometry", None)
        return Columns(table)
