"""Inputs of any form as layers, and new geometry in an input's form."""

import sys
from typing import Any, TypeAlias

import numpy as np

from ._errors import UsageError
from ._layers import Array, Layer, Points

# It cannot be narrower, since GeoPandas and shapely are optional and ship no types.
Geometries: TypeAlias = Any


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
        raise UsageError(
            "a DataFrame has no geometry. Use geoarc.tracks() on it, or geoarc.Points() on two columns"
        )
    array = np.asarray(data)
    if array.dtype.kind in "fiu":
        return Points(data if array.shape != (2,) else np.reshape(data, (1, 2)))
    if array.dtype != object or array.ndim > 1:
        raise UsageError(f"a {type(data).__name__} is no array of geometries or coordinates")
    from . import _shapes

    index = data.index if _is_instance(data, "pandas", "Series") else None
    if not hasattr(data, "crs"):  # GeoPandas checks its own.
        array = _shapes.checked(
            np.atleast_1d(array) if index is None else data.to_numpy(na_value=None), index
        )
    layer = _shapes.to_layer(array)
    layer.crs, layer.index = getattr(data, "crs", None), index
    return layer


def in_form_of(data: Geometries, shapes: Array, crs: Any) -> Geometries:
    """A frame keeps its index and its other columns."""
    if not _is_instance(data, "pandas", "Series", "DataFrame"):
        return shapes if np.ndim(data) or isinstance(data, Layer) else shapes[0]
    import geopandas

    geometry = geopandas.array.GeometryArray(shapes, crs)
    if data.ndim == 1:
        return geopandas.GeoSeries(geometry, data.index, name=data.name)
    frame = data.copy()
    frame[data.active_geometry_name] = geometry
    return frame
