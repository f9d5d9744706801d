"""Lines and points in zones."""

from functools import partial

import numpy as np

from . import _core
from ._engine import Engine
from ._errors import number
from ._inputs import Geometries
from ._job import Job, Rows
from ._layers import LINE, POLYGON, Array, Layer, offsets_of
from ._rows import Derived, Names, Table, feature_columns, pick, track_columns


def _pieces(job: Job, found: dict[str, Array], edge_error: float) -> Array:
    from . import _shapes

    first = found["entry_vertex"]
    sizes = np.maximum(found["exit_vertex"] + (found["exit_fraction"] > 0) - first + 1, 2)
    offsets = offsets_of(sizes)
    vertices = job.a.coordinates_at(
        np.arange(offsets[-1]) + np.repeat(first - offsets[:-1], sizes), job.radians
    )
    vertices[offsets[:-1]] = np.column_stack([found["entry_lon"], found["entry_lat"]])
    vertices[offsets[1:] - 1] = np.column_stack([found["exit_lon"], found["exit_lat"]])
    dense = _core.densify(
        job.engine, Layer(vertices, offsets, radians=job.radians).core, False, job.sphere, edge_error
    )
    return _shapes.from_arrays(dense, LINE)


def _own_points(job: Job, points: Array) -> Array:
    """The input's geometries where they will do, since new ones take longer than the search."""
    from . import _shapes

    if job.a.geometries is not None and not job.a.is_moved and bool(job.a.radians) == job.radians:
        shapes: Array = job.a.geometries[job.a.features_of(points)]
        if _shapes.are_flat_points(shapes):
            return shapes
    return _shapes.points(*job.a.coordinates_at(points, job.radians).T)


def _clip_points(job: Job, total: bool) -> Rows:
    with job.naming_rows(a_is_points=True):
        found = _core.clip_points(job.engine, job.a.core, job.b.core)
    zones = found["zone"].astype(np.int64, copy=False)
    if total:
        visits = np.bincount(zones, minlength=len(job.b))
        return job.rows({"visits": visits, "length": np.zeros(len(visits))}, job.b.index)
    return job.rows(
        feature_columns("a_", job.a, lambda: job.a.features_of(found["point"]))
        | feature_columns("b_", job.b, lambda: zones)
        | {"geometry": Derived(partial(_own_points, job, found["point"]))}
    )


def clip(
    a: Geometries,
    zones: Geometries,
    *,
    total: bool = False,
    edge_error: float = 1.0,
    snap: float | None = None,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Rows:
    """Follow lines through polygons, or find the polygons that hold points.

    For lines, one row for each visit: a_fid, b_fid, visit, length, entry_lon, entry_lat, exit_lon, exit_lat,
    entry_dist and entry_from, with the piece of line as geometry. For points: a_fid and b_fid.

    total: one row for each zone instead, with visits and length. A frame has the zones' index.
    edge_error: how far a piece may stray from its arcs on a flat map, as in `densify`.
    """
    job = Job(a, zones, snap=snap, radians=radians, radius=radius, engine=engine)
    job.require(1, [POLYGON])
    if job.a.is_points:
        return _clip_points(job, total)
    job.require(0, [LINE, POLYGON])
    with job.naming_rows():
        found = _core.clip_lines(job.engine, job.a.core, job.b.core, job.sphere)
    if total:
        return job.rows(
            {"visits": found["zone_visits"].view(np.int64), "length": found["zone_length"]}, job.b.index
        )
    table: Table = feature_columns(
        "a_", job.a, lambda: _core.locate(job.a.core, found["entry_vertex"])["fid"]
    )
    table |= feature_columns("b_", job.b, lambda: found["zone"].astype(np.int64, copy=False))
    table["visit"] = found["visit"].astype(np.int64, copy=False)
    table |= pick(found, "length", "entry_lon", "entry_lat", "exit_lon", "exit_lat", "entry_dist")
    table["entry_from"] = Names(found["entry_from"], _core.EntryFrom)
    table |= track_columns("entry_", job.a, found) | track_columns("exit_", job.a, found)
    table["geometry"] = Derived(partial(_pieces, job, found, number("edge_error", edge_error)))
    return job.rows(table)
