"""Grids, and geometry for flat maps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._engine import Engine, or_default
from ._errors import UsageError
from ._job import Geometries, Job, Rows
from ._layers import LINE, POINT, POLYGON, Array, Layer, Lines, Polygons, as_floats, offsets_of
from ._rows import Table, pick, point_geometry
from ._tracks import numbers


def _point_values(a: Geometries, layer: Layer, value: str | ArrayLike) -> Array:
    if isinstance(value, str) and not hasattr(a, "columns"):
        raise UsageError("only a GeoDataFrame has columns. Give the values as an array")
    values = numbers(a, value) if isinstance(value, str) else as_floats(value)
    if values.shape != (len(layer),):
        raise UsageError(f"there must be one value for each of the {len(layer)} features")
    return np.repeat(values, np.diff(layer.feature_offsets)) if len(layer.feature_offsets) else values


def bin(
    a: Geometries,
    cell: float,
    *,
    value: str | ArrayLike | None = None,
    bbox: Sequence[float] = (-180, -90, 180, 90),
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Count points, or measure lines, in the cells of a grid that starts at -180, -90.

    One row for each occupied cell: lon and lat of its centre, count or length, and area in square metres.

    cell: the side of a cell, in degrees.
    value: for points, a column's name or an array, of which to add sum, mean, min and max. NaN is left out.
    bbox: west, south, east, north. Keep the cells that overlap it.
    """
    job = Job(a, radius=radius)
    as_points = job.a.is_points or value is not None
    job.require(0, [POINT] if as_points else [LINE, POLYGON])
    values = None if value is None else _point_values(a, job.a, value)
    with job.naming_rows(as_points):
        found = _core.bin(or_default(engine), job.a.core, not as_points, values, job.radius, cell, list(bbox))
    lon, lat = found["centre"].T
    table: Table = {"lon": lon, "lat": lat}
    table |= {"count": found["count"].view(np.int64)} if as_points else pick(found, "length")
    if value is not None:
        table |= pick(found, "sum", "mean", "min", "max")
    return job.rows(table | pick(found, "area") | point_geometry(lon, lat))


def _select(layer: Layer, parts: Array) -> tuple[Layer, Array]:
    """The same features with only these parts, and which vertices those have."""
    sizes = np.diff(layer.part_offsets)
    vertices = np.repeat(parts, sizes)
    before = offsets_of(parts)
    features = before[layer.feature_offsets] if len(layer.feature_offsets) else before
    polygons = np.unique(before[layer.polygon_offsets])
    return Layer(layer.coordinates[vertices], offsets_of(sizes[parts]), features, polygons), vertices


def _dense_shapes(job: Job, geometries: Array, edge_error: float, engine: Engine) -> Array:
    import shapely

    from . import _shapes

    shapes = geometries.copy()  # Missing and empty ones stay.
    done = np.zeros(len(shapes), bool)
    multiple = np.isin(shapely.get_type_id(geometries), _shapes.MULTI_TYPES)
    has_z = shapely.has_z(geometries)
    for dimension in np.unique(job.a.dimensions).tolist():
        layer, vertices = _select(job.a, np.asarray(job.a.dimensions == dimension))
        dense = _core.densify(engine, layer.core, dimension == POLYGON, job.radius, edge_error)
        if has_z.any():
            z = shapely.get_coordinates(geometries, include_z=True)[vertices, 2]
            z = _core.interpolate(z, dense["source_vertex"], dense["source_fraction"])
            dense["coordinates"] = np.column_stack([dense["coordinates"], np.nan_to_num(z)])
        made = _shapes.from_arrays(dense, dimension, multiple)
        present = ~shapely.is_missing(made)
        if (mixed := done & present).any():
            made[mixed] = shapely.geometrycollections(np.column_stack([shapes[mixed], made[mixed]]))
        shapes[present] = made[present]
        done |= present
    if has_z.any():
        shapes[~has_z] = shapely.force_2d(shapes[~has_z])
    return shapes


def _dense_arrays(job: Job, edge_error: float, engine: Engine) -> Rows:
    is_polygons = isinstance(job.a, Polygons)
    dense = _core.densify(engine, job.a.core, is_polygons, job.radius, edge_error)
    if job.is_pandas:
        from . import _shapes

        return job.rows({"geometry": _shapes.from_arrays(dense, LINE)}, job.a.labels)
    coordinates, parts, features = dense["coordinates"], dense["part_offsets"], dense["feature_offsets"]
    if not is_polygons:
        return Lines(coordinates, parts, features, crs=job.crs)
    polygons = dense["polygon_offsets"]
    return Polygons(coordinates, parts, polygons, np.searchsorted(polygons, features), crs=job.crs)


def densify(
    a: Geometries, *, edge_error: float = 1.0, radius: float | None = None, engine: Engine | None = None
) -> Rows:
    """Add vertices and cut at 180, so that a flat map draws the arcs to within `edge_error` metres.

    The result has the form of the input, in longitude and latitude. A frame keeps its index and columns,
    geometries keep their Z, and tracks become a GeoDataFrame.
    """
    job, engine = Job(a, radius=radius), or_default(engine)
    with job.naming_rows():
        if job.a.geometries is None:
            job.refuse_points()
            return _dense_arrays(job, edge_error, engine)
        shapes = _dense_shapes(job, job.a.geometries, edge_error, engine)
    if not job.is_pandas:
        return shapes if np.ndim(a) else shapes[0]
    import geopandas

    if a.ndim == 1:
        return geopandas.GeoSeries(shapes, a.index, crs=job.crs, name=a.name)
    frame = a.copy()
    frame[a.geometry.name] = geopandas.array.from_shapely(shapes, crs=job.crs)
    return frame
