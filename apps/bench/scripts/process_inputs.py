"""Writes large files of tracks and polygons quickly, with numpy alone."""

import struct
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FIXES_PER_TRACK = 3001
POLYLINE, POLYGON = 3, 5
WORLD = struct.pack("<4d", -180, -90, 180, 90)
TRACKS = 1000  # In a table.


def ground_track(time_s: NDArray[np.int64]) -> NDArray[np.float64]:
    """Longitudes and latitudes under a sun-synchronous orbit."""
    period_s, inclination, solar_day_s = 6000.37, np.radians(98.5), 86400
    phase = 2 * np.pi * time_s / period_s
    lon = np.degrees(np.arctan2(np.sin(phase) * np.cos(inclination), np.cos(phase)))
    lon = (lon - 360 * time_s / solar_day_s + 180) % 360 - 180
    lat = np.degrees(np.arcsin(np.sin(phase) * np.sin(inclination)))
    return np.stack([lon, lat], axis=1).round(7)


def shapefile_header(shape_type: int, records: int, words_per_record: int) -> bytes:
    """The format counts in pairs of bytes."""
    length = 50 + records * words_per_record
    return struct.pack(">i20xi", 9994, length) + struct.pack("<2i", 1000, shape_type) + WORLD + bytes(32)


def write_shapes(path: Path, shape_type: int, shapes: Iterable[NDArray[np.float64]], count: int) -> None:
    """From blocks of shapes, which each have one part and the same number of vertices."""
    with path.open("wb") as file, path.with_suffix(".shx").open("wb") as index:
        done = 0
        for block in shapes:
            size, vertices, _ = block.shape
            start = struct.pack("<i", shape_type) + WORLD + struct.pack("<3i", 1, vertices, 0)
            words = len(start) // 2 + 8 * vertices
            if done == 0:
                file.write(shapefile_header(shape_type, count, 4 + words))
                index.write(shapefile_header(shape_type, count, 4))
            numbers, lengths = done + np.arange(size), np.full(size, words)
            index.write(np.stack([50 + numbers * (4 + words), lengths], axis=1).astype(">i4").tobytes())
            heads = np.stack([numbers + 1, lengths], axis=1).astype(">i4").view(np.uint8)
            starts = np.tile(np.frombuffer(start, np.uint8), (size, 1))
            file.write(
                np.hstack([heads, starts, block.astype("<f8").reshape(size, -1).view(np.uint8)]).tobytes()
            )
            done += size


def write_tracks(path: Path, arcs: int) -> None:
    """A shapefile of half orbits with a fix each second, and at least this many arcs."""
    tracks = -(-arcs // (FIXES_PER_TRACK - 1))
    seconds = np.arange(FIXES_PER_TRACK)
    shapes = (ground_track(track * FIXES_PER_TRACK + seconds)[None] for track in range(tracks))
    write_shapes(path, POLYLINE, shapes, tracks)


def write_cells(path: Path, cells: int) -> None:
    """A shapefile of a wavy mesh from 80 S to 80 N, with about this many quadrilaterals."""
    rows = round(np.sqrt(cells / 2))
    east = np.arange(2 * rows)[:, None] + [0, 0, 1, 1, 0]

    def row_of_cells(row: int) -> NDArray[np.float64]:
        lon, lat = 170 * east / rows - 170, 160 * (row + np.array([0, 1, 1, 0, 0])) / rows - 80
        return np.stack([lon + np.sin(lat / 9), lat + np.sin(lon / 7)], axis=2)

    write_shapes(path, POLYGON, map(row_of_cells, range(rows)), 2 * rows * rows)


def digits(numbers: NDArray[np.int64], width: int) -> NDArray[np.uint8]:
    return (numbers[:, None] // 10 ** np.arange(width - 1, -1, -1) % 10 + ord("0")).astype(np.uint8)


# From the numbers of fixes within their tracks and of those tracks, to their seconds and positions.
Motion = Callable[[NDArray[np.int64], NDArray[np.int64]], tuple[NDArray[np.int64], NDArray[np.float64]]]


def write_fixes(path: Path, rows: int) -> None:
    """Satellites with a fix each second."""
    write_table(path, rows, lambda second, satellite: (second, ground_track(satellite * 100_003 + second)))


def write_fleet(path: Path, rows: int) -> None:
    """Vessels that sail loops in a harbour of 40 km at some 10 knots, each with a fix every 90 s."""
    random, centre = np.random.default_rng(1), np.array([-74, 40.6])
    phases, rates = random.uniform(0, 7, (TRACKS, 2)), random.uniform(1e-4, 4e-4, (TRACKS, 2))

    def motion(
        fix: NDArray[np.int64], vessel: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        second = 90 * fix + vessel % 90
        return second, centre + np.sin(phases[vessel] + rates[vessel] * second[:, None]) * [0.24, 0.18]

    write_table(path, rows, motion)


def write_table(path: Path, rows: int, motion: Motion) -> None:
    """Of id, time, lon and lat, in which the rows of all tracks alternate."""
    block = 100_000

    def mark(character: str, count: int) -> NDArray[np.uint8]:
        return np.full((count, 1), ord(character), np.uint8)

    with path.open("wb") as file:
        file.write(b"id,time,lon,lat\n")
        for first in range(0, rows, block):
            fix, track = np.divmod(np.arange(first, min(rows, first + block)), TRACKS)
            second, positions = motion(fix, track)
            count = len(second)
            cells = [digits(track + 1000, 4), mark(",", count), digits(second + 1_700_000_000, 10)]
            for degrees, width in zip(positions.T, (3, 2), strict=True):
                text = digits(np.rint(np.abs(degrees) * 1e6).astype(np.int64), width + 6)
                sign = np.where(degrees[:, None] < 0, mark("-", count), mark("0", count))
                cells += [mark(",", count), sign, text[:, :width], mark(".", count), text[:, width:]]
            file.write(np.hstack([*cells, mark("\n", count)]).tobytes())
