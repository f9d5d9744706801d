from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Arrays: TypeAlias = dict[str, _Array]

VERSION: str
EARTH_RADIUS: float

class Device(Enum):
    auto = 0
    cpu = 1
    gpu = 2

class ContactKind(Enum):
    cross = 0
    touch = 1
    overlap = 2

class Pairs(Enum):
    all = 0
    between = 1
    within = 2

class EntryFrom(Enum):
    start = 0
    outside = 1
    zone = 2

class Engine:
    def __init__(self, device: Device, threads: int, memory: int, /) -> None: ...
    def trim(self) -> None: ...
    def last_device(self) -> str: ...

class Layer:
    def __init__(
        self, coordinates: _Array, parts: _Array, features: _Array, polygons: _Array, radians: bool, /
    ) -> None: ...
    def indexed(self, engine: Engine, /) -> Layer: ...

class Sphere:
    def __init__(self, radius: float, radians: bool, /) -> None: ...

def built_with_cuda() -> bool: ...
def find_gpu() -> str | None: ...
def locate(layer: Layer, vertices: _Array, /) -> _Arrays: ...
def interpolate(values: _Array, vertices: _Array, fractions: _Array, /) -> _Array: ...
def tracks(
    fixes: Layer, ids: _Array, times: _Array, radius: float, max_gap: float, max_gap_time: float, /
) -> _Arrays: ...
def snap(
    engine: Engine, layers: Sequence[Layer], distance: float, radius: float, /
) -> tuple[_Array, _Array]: ...
def long_steps(tracks: Layer, radius: float, /) -> tuple[int, float]: ...
def intersect(
    engine: Engine,
    a: Layer,
    b: Layer | None,
    sphere: Sphere,
    kinds: Sequence[bool],
    pairs: Pairs,
    min_angle: float,
    measures: bool,
    distances: bool,
    max_dt: float,
    a_times: _Array,
    b_times: _Array,
) -> _Arrays: ...
def length(engine: Engine, a: Layer, sphere: Sphere, on_wgs84: bool, /) -> _Arrays: ...
def nearest(engine: Engine, a: Layer, b: Layer, sphere: Sphere, within: float, /) -> _Arrays: ...
def on_arc(engine: Engine, a: Layer, b: Layer, sphere: Sphere, tolerance: float, /) -> _Arrays: ...
def clip_lines(engine: Engine, a: Layer, zones: Layer, sphere: Sphere, /) -> _Arrays: ...
def clip_points(engine: Engine, a: Layer, zones: Layer, /) -> _Arrays: ...
def bin(
    engine: Engine,
    a: Layer,
    as_lines: bool,
    values: _Array | None,
    sphere: Sphere,
    cell: float,
    box: Sequence[float],
) -> _Arrays: ...
def densify(engine: Engine, a: Layer, as_polygons: bool, sphere: Sphere, tolerance: float, /) -> _Arrays: ...
def distance(engine: Engine, start: _Array, end: _Array, sphere: Sphere, /) -> _Array: ...
def azimuth(engine: Engine, start: _Array, end: _Array, sphere: Sphere, /) -> _Array: ...
