"""Writes large files of satellite tracks quickly, with numpy alone."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FIXES_PER_TRACK = 3001
POLYLINE = 3


def ground_track(time_s: NDArray[np.int64]) -> NDArray[np.float64]:
    """Longitudes and latitudes under a sun-synchronous orbit."""
    period_s, inclination, solar_day_s = 6000.37, np.radians(98.5), 86400
    phase = 2 * np.pi * time_s / period_s
    lon = np.degrees(np.arctan2(np.sin(phase) * np.cos(inclination), np.cos(phase)))
    lon = (lon - 360 * time_s / solar_day_s + 180) % 360 - 180
    lat = np.degrees(np.arcsin(np.sin(phase) * np.sin(inclination)))
    return np.stack([lon, lat], axis=1).round(7)


def write_tracks(path: Path, arcs: int) -> None:
    """A shapefile of half orbits with a fix each second, and at least this many arcs."""
    tracks = -(-arcs // (FIXES_PER_TRACK - 1))
    world = struct.pack("<4d", -180, -90, 180, 90)
    start = struct.pack("<i", POLYLINE) + world + struct.pack("<3i", 1, FIXES_PER_TRACK, 0)
    words = len(start) // 2 + 8 * FIXES_PER_TRACK  # The format counts in pairs of bytes.

    def header(words_per_track: int) -> bytes:
        length = 50 + tracks * words_per_track
        return struct.pack(">i20xi", 9994, length) + struct.pack("<2i", 1000, POLYLINE) + world + bytes(32)

    with path.open("wb") as shapes, path.with_suffix(".shx").open("wb") as index:
        shapes.write(header(4 + words))
        index.write(header(4))
        for track in range(tracks):
            index.write(struct.pack(">2i", shapes.tell() // 2, words))
            vertices = ground_track(track * FIXES_PER_TRACK + np.arange(FIXES_PER_TRACK))
            shapes.write(struct.pack(">2i", track + 1, words) + start + vertices.astype("<f8").tobytes())


def digits(numbers: NDArray[np.int64], width: int) -> NDArray[np.uint8]:
    return (numbers[:, None] // 10 ** np.arange(width - 1, -1, -1) % 10 + ord("0")).astype(np.uint8)


def write_fixes(path: Path, rows: int) -> None:
    """A table of id, time, lon and lat in order of time, so that the rows of 1000 satellites alternate."""
    satellites, block = 1000, 100_000

    def mark(character: str, count: int) -> NDArray[np.uint8]:
        return np.full((count, 1), ord(character), np.uint8)

    with path.open("wb") as file:
        file.write(b"id,time,lon,lat\n")
        for first in range(0, rows, block):
            second, satellite = np.divmod(np.arange(first, min(rows, first + block)), satellites)
            count = len(second)
            cells = [digits(satellite + 1000, 4), mark(",", count), digits(second + 1_700_000_000, 10)]
            for degrees, width in zip(ground_track(satellite * 100_003 + second).T, (3, 2), strict=True):
                text = digits(np.rint(np.abs(degrees) * 1e6).astype(np.int64), width + 6)
                sign = np.where(degrees[:, None] < 0, mark("-", count), mark("0", count))
                cells += [mark(",", count), sign, text[:, :width], mark(".", count), text[:, width:]]
            file.write(np.hstack([*cells, mark("\n", count)]).tobytes())
