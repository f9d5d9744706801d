"""A typed signature for each verb. The engine has their options, defaults and columns."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ._call import Rows, read, run, to_rows
from ._errors import UsageError
from ._inputs import Geometries, as_layer, in_form_of, of_arrays
from ._layers import as_floats
from ._options import Duration, Length, Options
from ._tables import Frame, with_column

if TYPE_CHECKING:
    from typing_extensions import Unpack

Kind = Literal["cross", "touch", "overlap"]
Pairs = Literal["all", "between", "within"]


def intersect(
    a: Geometries,
    b: Geometries = None,
    *,
    kind: Kind | Collection[Kind] | None = None,
    pairs: Pairs | None = None,
    measures: bool = False,
    min_angle: float | None = None,
    max_dt: Duration = math.inf,
    count: bool = False,
    geometry: Literal["point", "line", "cell"] | None = None,
    bin: float | None = None,
    bbox: Sequence[float] | None = None,
    per_km2: bool = False,
    **options: "Unpack[Options]",
) -> Rows:
    """Find where the lines of `a` meet those of `b`, or each other. Polygons count as their rings.

    One row for each contact, sorted along `a`: kind, a_fid, a_part, a_arc, b_fid, b_part, b_arc, lon, lat,
    and for overlaps end_lon, end_lat and length.

    kind: which contacts to keep.
    pairs: with one input, keep contacts between features, or within one.
    measures: add a_dist, b_dist, a_azimuth, b_azimuth, angle and direction.
    min_angle: keep contacts at this angle or steeper.
    max_dt: keep contacts that tracks pass this close in time.
    count: give only the number of each kind.
    geometry: "line" gives only the overlaps, as lines. With `bin`, "cell" gives polygons.
    bin: give only the number in each cell of this side, with `bbox` and `per_km2` as in `bin`.
    """
    own = {"kind": kind, "pairs": pairs, "measures": measures, "min_angle": min_angle, "max_dt": max_dt}
    return run(
        "intersect",
        [a, b],
        options,
        **own,
        count=count,
        geometry=geometry,
        bin=bin,
        bbox=bbox,
        per_km2=per_km2,
    )


def split(
    a: Geometries,
    b: Geometries = None,
    *,
    kind: Kind | Collection[Kind] | None = None,
    pairs: Pairs | None = None,
    **options: "Unpack[Options]",
) -> Rows:
    """Cut the lines of `a` where they meet those of `b`, or each other. Polygons count as their rings.

    One row for each piece, sorted along `a`: fid, part, piece, length and start_dist, with the piece as
    geometry. Tracks with times add start_time, end_time and duration in seconds. A table's own columns
    follow, unless `fields` picks some.

    kind, pairs: which contacts cut, as in `intersect`.
    """
    reader = read("split", [a, b], {"kind": kind, "pairs": pairs, **options})
    layer = reader.layers[0]
    picks_columns = any(map(options.get, ("fields", "a_fields", "by", "annotate"))) or layer.options.get(
        "fields"
    )
    if not isinstance(layer.table, Frame) or picks_columns or reader.result.has_tracks(0):
        return to_rows(reader)

    from ._frames import with_own_columns

    return with_own_columns(to_rows(reader), layer.table.frame, reader.column("fid")[1])


def clip(
    a: Geometries,
    zones: Geometries,
    *,
    outside: bool = False,
    total: bool = False,
    **options: "Unpack[Options]",
) -> Rows:
    """Follow lines through polygons, or find the polygons that hold points.

    For lines, one row for each visit: a_fid, b_fid, visit, length, entry_lon, entry_lat, exit_lon, exit_lat,
    entry_dist and entry_from, with the piece of line as geometry. Tracks with times add entry_time,
    exit_time and duration in seconds. For points: a_fid, b_fid, lon and lat.

    outside: give the stretches, or the points, that are in no zone. They have no b_fid.
    total: one row for each zone instead, with visits, length and any duration. A frame has the zones' index.
        With `outside`, one row in all.
    """
    return run("clip", [a, zones], options, outside=outside, total=total)


def area(a: Geometries, *, total: bool = False, **options: "Unpack[Options]") -> Rows:
    """Measure polygons or a mesh's cells: one row for each, with fid, and area in square metres.

    total: give only the sum.
    """
    return run("area", [a], options, total=total)


def overlay(
    a: Geometries,
    b: Geometries = None,
    *,
    total: bool = False,
    value: str | None = None,
    no_geometry: bool = False,
    **options: "Unpack[Options]",
) -> Rows:
    """Find the area that the polygons or cells of `a` share with those of `b`, or with each other.

    One row for each two that overlap: a_fid, b_fid, area in square metres, and a_share and b_share, that
    area over each one's own. The geometry is the piece that they share.

    total: one row for each feature of `b` instead, with the area and b_share that `a` covers.
    value: with `total`, add this column of `a` as its mean by area, and its sum by a_share.
    no_geometry: leave out the pieces, which take far longer than their areas.
    """
    return run("overlay", [a, b], options, total=total, value=value, no_geometry=no_geometry)


def weights(
    source: Geometries,
    target: Geometries,
    *,
    normalize: Literal["destarea", "fracarea"] = "destarea",
    **options: "Unpack[Options]",
) -> Any:
    """Conservative regridding weights, as a SciPy sparse array: `weights @ values.ravel()` is on the target.

    It has a row for each cell or polygon of the target, and a column for each of the source. The cells of a
    grid count with x, the longitude, running fastest.

    normalize: "destarea" divides each overlap by the target's whole area, and "fracarea" by the part of it
        that the source covers.
    """
    from scipy.sparse import csr_array

    if target is None or options.get("by") or options.get("annotate"):
        raise UsageError("weights need a source and a target, and take no `by` or `annotate`")
    return csr_array(*read("overlay", [source, target], options).result.weights(normalize))


def near(
    a: Geometries,
    b: Geometries = None,
    *,
    within: Length,
    max_dt: Duration | None = None,
    boundary: bool = False,
    count: bool = False,
    geometry: Literal["link", "line"] | None = None,
    **options: "Unpack[Options]",
) -> Rows:
    """Find where the features of `a` come `within` a distance of those of `b`, or of each other.

    One row for each pass, sorted along `a`: a_fid, b_fid, the least distance, and where that is on each:
    a_lon, a_lat, b_lon, b_lat. Lines and tracks add pass, length, entry_lon, entry_lat, exit_lon and
    exit_lat. Times add a_time, b_time, dt, entry_time, exit_time and duration.

    max_dt: count only places this close in time. It is 0 if both sides have times, and "any" ignores them.
    boundary: take polygons as their rings. Otherwise the distance is 0 inside them.
    count: give only the number of passes.
    geometry: "line" gives the stretch of `a`, in place of the link between the two places.
    """
    own = {"within": within, "max_dt": max_dt, "boundary": boundary}
    return run("near", [a, b], options, **own, count=count, geometry=geometry)


def _with_tracks_for_b(options: Options) -> Options:
    """Where the first input is points, a shared `track_id` joins only the second's, as in the command."""
    if options.get("track_id") is not None:
        options.setdefault("b_track_id", options.pop("track_id"))
    return options


def nearest(
    points: Geometries,
    lines: Geometries = None,
    *,
    k: int | None = None,
    within: Length = math.inf,
    max_dt: Duration = math.inf,
    boundary: bool = False,
    **options: "Unpack[Options]",
) -> Rows:
    """Find each feature's nearest feature of `lines`, or of its own layer. Both may be of any kind.

    One row for each point, under its index label: a_fid, b_fid, b_part, b_arc, distance, lon and lat of
    the nearest place, b_dist along the feature, and side (+1 left, -1 right or 0). A line, track or polygon
    has one row too, which adds its own nearest place, a_lon and a_lat.

    k: give a row for each of so many nearest features, with their rank from 1.
    within: look no further. With nothing in reach, a frame has missing values, and arrays -1 and NaN.
    max_dt: count only places this close in time.
    boundary: measure to a polygon's rings from inside it too, where the distance is otherwise 0.
    """
    shared = options if lines is None else _with_tracks_for_b(options)
    return run("nearest", [points, lines], shared, k=k, within=within, max_dt=max_dt, boundary=boundary)


def on_arc(
    points: Geometries,
    lines: Geometries,
    *,
    tolerance: Length | None = None,
    max_dt: Duration = math.inf,
    **options: "Unpack[Options]",
) -> Rows:
    """One row for each point and each feature within `tolerance`, or 1 mm, with the columns of `nearest`.

    max_dt: count only places this close in time.
    """
    return run("on-arc", [points, lines], _with_tracks_for_b(options), tolerance=tolerance, max_dt=max_dt)


def length(a: Geometries, *, total: bool = False, **options: "Unpack[Options]") -> Rows:
    """Measure each feature: length, and azimuth1 and azimuth2 at its start and end.

    Tracks with times add duration in seconds.
    A frame has the input's index, or the tracks' ids, and no geometry. A missing geometry has length 0.

    total: give only the sum.
    """
    return run("length", [a], options, total=total)


def densify(a: Geometries, **options: "Unpack[Options]") -> Rows:
    """Add vertices and cut at 180, so that a flat map draws the arcs to within `edge_error` metres, or 1.

    The result has the form of the input, in longitude and latitude. A frame keeps its index and columns,
    geometries keep their Z, and tracks become a GeoDataFrame.
    """
    reader = read("densify", [a], options)
    result, layer = reader.result, reader.layers[0]
    if layer.table is None and layer.geometries is None:
        return of_arrays(result.shapes(), result.crs)
    if (
        layer.geometries is None
        or result.has_tracks(0)
        or options.keys() & {"where", "fields", "skip_invalid", "by", "annotate"}
    ):
        return to_rows(reader)

    from . import _shapes

    return in_form_of(
        a, layer, _shapes.replaced(layer.geometries, reader.column("fid")[1], reader.geometry()), result.crs
    )


def bin(
    a: Geometries,
    cell: float,
    *,
    value: Any = None,
    bbox: Sequence[float] | None = None,
    per_km2: bool = False,
    geometry: Literal["point", "cell"] | None = None,
    **options: "Unpack[Options]",
) -> Rows:
    """Count points, or measure lines, in the cells of a grid that starts at -180, -90.

    One row for each occupied cell: lon and lat of its centre, count or length, and area in square metres.
    Tracks with times add duration in seconds.

    cell: the side of a cell. It and `bbox` are in degrees, whatever `radians` says.
    value: for points, a column's name or an array, of which to add sum, mean, min and max. NaN is left out.
    bbox: west, south, east, north. Keep the cells that overlap it.
    per_km2: add each cell's count or length over its area.
    geometry: "cell" gives each cell's polygon, in place of its centre.
    """
    layer = as_layer(a)
    if value is not None and not isinstance(value, str):
        if layer.index is not None and hasattr(value, "iloc") and not layer.index.equals(value.index):
            raise UsageError("the values' index is not the points'. Reindex them, or give an array")
        rows, values = (
            len(layer if layer.index is None else layer.index),
            np.ascontiguousarray(as_floats(value)),
        )
        if values.shape != (rows,):
            raise UsageError(f"there must be one value for each of the {rows} features")
        layer, value = with_column(layer, "value", values)
    own = {"cell": cell, "value": value, "bbox": bbox, "per_km2": per_km2, "geometry": geometry}
    return run("bin", [layer], options, **own, cell_area=True)


def validate(
    a: Geometries,
    b: Geometries = None,
    *,
    result: Any = None,
    tolerance: Length | None = None,
    sample: int | None = None,
    seed: int | None = None,
    within: Length | None = None,
    kind: Kind | Collection[Kind] | None = None,
    pairs: Pairs | None = None,
    **options: "Unpack[Options]",
) -> Rows:
    """Check contacts and lengths against GeographicLib, and raise `Error` if any check fails.

    It also checks `area` on polygons, and `clip` if `b` is polygons.
    One row for each check: check, checked, failed, undecided, worst_nm, and the worst case's a_fid and b_fid.

    result: a table with the columns of `intersect`, to audit. Its a_fid and b_fid must be positions.
    tolerance: what a point may be off by. The default and least is 10 nm, or 1 µm on an ellipsoid.
    within: also check `near` at this distance, without times or insides.
    sample, seed: the most arcs to search for missing rows, 50,000 by default, and what picks them.
    kind, pairs: as they were given to `intersect`.
    """
    own: dict[str, Any] = {"tolerance": tolerance, "sample": sample, "seed": seed, "within": within}
    own |= {"kind": kind, "pairs": pairs}
    other = None if result is None else as_layer(result).source()
    return to_rows(
        read("validate", [a, b], {**own, **options, "result": other and "the result"}, other=other)
    )
