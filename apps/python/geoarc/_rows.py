"""Results as NumPy arrays."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._layers import Array, Column, Layer
from ._tables import ADDED

# These count from 0, so that -1 can stand for nothing.
POSITIONS = ("fid", "part", "arc")


class Reader:
    """A result's columns as the engine gives them, each made when it is first read."""

    def __init__(self, result: _core.Result, layers: Sequence[Layer]) -> None:
        self.result, self.layers = result, layers
        self.places = {name: place for place, name in enumerate(result.names) if not name.endswith(ADDED)}
        self._made: dict[int, Column] = {}

    def column(self, name: str) -> Column:
        place = self.places[name]
        if place not in self._made:
            self._made |= self.result.columns_with(place)
        return self._made[place]

    def geometry(self) -> Array:
        from . import _shapes

        key = next((name for name in ("a_fid", "fid") if name in self.places), None)
        return _shapes.of_result(
            self.result, self.layers[0], lambda: None if key is None else self.column(key)[1]
        )


def _to_numpy(name: str, kind: str, values: Any, extra: Any) -> Array:
    if kind == "choice":
        return np.array(extra).take(np.asarray(values))
    if kind in ("integer", "boolean") and extra is not None:
        return np.where(extra, -1 if name.endswith(POSITIONS) else np.nan, values)
    array = np.asarray(values, {"text": object, "boolean": bool}.get(kind))
    return array.view("datetime64[us]") if kind == "time" else array


class Columns(Mapping[str, Array]):
    """NumPy arrays of one length, by name. It also offers them as an Arrow stream, with any geometry as WKB.

    Those that the engine returns are not copied. The rest, such as `a_fid`, are derived when first read,
    so the inputs' arrays must stay unchanged until then. `dict(columns)` reads them all.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        has_shapes = reader.result.has_geometry and any(
            layer.geometries is not None for layer in reader.layers
        )
        self._arrays: dict[str, Array | None] = dict.fromkeys([*reader.places, *["geometry"] * has_shapes])

    def __getitem__(self, name: str) -> Array:
        array, reader = self._arrays[name], self._reader
        if array is None:
            array = self._arrays[name] = (
                _to_numpy(name, *reader.column(name)) if name in reader.places else reader.geometry()
            )
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<geoarc.Columns: {', '.join(self)}>"

    def __reduce__(self) -> tuple[type[dict[str, Array]], tuple[list[tuple[str, Array]]]]:
        """A pickle has only the arrays, as a dict."""
        return dict, (list(self.items()),)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        crs = self._reader.result.crs
        return self._reader.result.arrow_stream(
            json.dumps({} if crs is None else {"crs": crs or "OGC:CRS84"})
        )
