"""Inputs that are read once, for many calls: indexes, tracks and snapped geometry."""

import math
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._call import call
from ._engine import Engine, or_default
from ._inputs import Geometries, as_layer, in_form_of, of_arrays
from ._layers import Layer, Lines
from ._options import Duration, Length, Options
from ._tables import Frame

if TYPE_CHECKING:
    from typing_extensions import Unpack

_OF_CALL = ("engine", "radians", "radius", "ellipsoid")


def _own_copy(data: Geometries) -> Layer:
    """It will be read again if a call has other options, or an input on another datum."""
    layer = copy(as_layer(data))
    if layer.kept is None:
        if layer.coordinates is not None and layer.geometries is None:  # Then the arrays are the caller's.
            for name in ("coordinates", "part_offsets", "feature_offsets"):
                setattr(layer, name, np.array(getattr(layer, name)))
        layer.geometries = copy(layer.geometries)
        if isinstance(layer.table, Frame):
            layer.table = Frame(layer.table.frame.copy(), layer.table.added)
    return layer


def _keep(layer: Layer, options: dict[str, Any], indexes: bool) -> tuple[Layer, _core.Result]:
    def prepare(_sources: object, texts: Any, engine: Engine) -> _core.Result:
        layers[0].kept = None
        layers[0].kept = layers[0].source(is_kept=True)
        return _core.prepare([layers[0].kept], texts, engine, indexes=indexes)

    if layer.radians is None:
        layer.radians = bool(options.get("radians"))
    layers = [layer]
    result = call(prepare, layers, options, 2)
    layers[0].options = {
        name.removeprefix("a_"): value for name, value in options.items() if name not in _OF_CALL
    }
    return layers[0], result


class Index(Layer):
    """An input that is kept with its spatial index, for many calls.

    It stands for its input in any verb, with the same results, and holds its own copy of the coordinates.

    options: how to read it, such as `edges`, `where` or `radians`. Calls with it run on its `engine`.
    """

    def __init__(self, lines: Geometries, **options: "Unpack[Options]") -> None:
        engine = or_default(options.get("engine"))
        layer, _ = _keep(_own_copy(lines), {**options, "engine": engine}, indexes=True)
        vars(self).update(vars(layer), engine=engine)

    def __reduce__(self) -> tuple[Callable[[Layer], "Index"], tuple[Layer]]:
        """It is built anew, on the default engine."""
        layer = Layer()
        vars(layer).update(vars(self), engine=None)
        return Index, (layer,)


def tracks(
    frame: Any,
    id: Hashable | list[Hashable] = None,
    time: Hashable | list[Hashable] = None,
    *,
    lon: Hashable = None,
    lat: Hashable = None,
    values: str | Sequence[str] = (),
    max_gap: Length | None = None,
    max_gap_time: Duration = math.inf,
    **options: Any,
) -> Lines:
    """Join the rows of any table of points into lines, once, for any verb. Verbs also take `track_id`.

    id: the column that tells tracks apart or, in pandas, a list of them. Without one, all rows are one track.
    time: the column that orders each track, of datetimes or text, in UTC unless they name a zone.
    lon, lat: the columns of coordinates. Default: the geometry, or else columns with names like these.
    values: columns that results should have, interpolated along the arcs.
    max_gap, max_gap_time: break a track into parts at longer steps. With neither, likely gaps are refused:
        give max_gap="none" to join every fix.
    options: any others of an input, such as `crs`, `where`, `time_unit` or `radians`.
    """
    fixes = _own_copy(frame)
    if lon is not None or lat is not None:
        fixes.coordinates = fixes.geometries = fixes.crs = None
        options["columns"] = [f"lon={'lon' if lon is None else lon}", f"lat={'lat' if lat is None else lat}"]
    options |= {"track_id": id, "single_track": id is None, "time": time, "values": values or None}
    fixes, result = _keep(fixes, options | {"max_gap": max_gap, "max_gap_time": max_gap_time}, indexes=False)
    coordinates, parts, features, _ = result.input_shapes()
    lines = Lines(coordinates, parts, features if len(features) else None, crs=result.crs or None)
    lines.stands_for = fixes
    return lines


def snap(
    a: Geometries,
    distance: Length,
    *,
    radians: bool = False,
    radius: Length | None = None,
    engine: Engine | None = None,
) -> Geometries:
    """Move vertices that lie within `distance` metres of each other onto one of them.

    The result has the form of the input, in longitude and latitude, and geometries keep their Z. To snap two
    inputs together, give `snap=distance` to the verb that takes them.
    """
    layer = copy(as_layer(a))
    if layer.options:
        layer.options = {**layer.options, "snap": distance}
        kept = copy(a)
        kept.stands_for = layer
        return kept
    options = {"snap": distance, "edges": "arc", "radians": radians, "radius": radius, "engine": engine}
    result = call(partial(_core.prepare, keeps_all=True), [layer], options, 1)
    if layer.geometries is None:
        snapped = of_arrays(result.input_shapes(), result.crs)
        return snapped if isinstance(a, Layer) or layer.table is not None else snapped.coordinates

    from . import _shapes

    return in_form_of(a, layer, _shapes.with_vertices_of(layer.geometries, result), result.crs)
