"""Snapping within one layer."""

from ._engine import Engine
from ._errors import number
from ._inputs import Geometries
from ._job import Job
from ._layers import Layer


def snap(
    a: Geometries,
    distance: float,
    *,
    radians: bool = False,
    radius: float | None = None,
    engine: Engine | None = None,
) -> Geometries:
    """Move vertices that lie within `distance` metres of each other onto one of them.

    The result has the form of the input, in longitude and latitude, and geometries keep their Z. To snap two
    inputs together, give `snap=distance` to the verb that takes them.
    """
    job = Job(a, snap=number("distance", distance), radians=radians, radius=radius, engine=engine)
    job.radians = bool(job.a.radians)  # No coordinate changes its unit.
    if job.a.geometries is not None:
        from . import _shapes

        return job.in_form_of(a, _shapes.with_coordinates(job.a.geometries, job.a.coordinates))
    job.a.crs = job.crs
    return job.a if isinstance(a, Layer) else job.a.coordinates
