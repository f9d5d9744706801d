"""How the package behaves in its process: imports, threads, signals and forks."""

import ast
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import geoarc
import pytest


def run(code):
    return subprocess.run(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, check=True, timeout=300
    ).stdout


def test_only_numpy_is_needed_and_no_gdal_is_loaded():
    code = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "geopandas", "shapely", "pyproj"]))
import geoarc
lines = geoarc.Lines([[-1, 0], [1, 0], [0, -1], [0, 1]], [0, 2, 4])
zone = geoarc.Polygons([[-5, -5], [5, -5], [0, 5], [-5, -5]])
assert dict(geoarc.intersect(lines)) and dict(geoarc.nearest([[1, 1]], lines))
assert dict(geoarc.clip(lines, zone)) and dict(geoarc.bin(lines, 1))
print(len(geoarc.densify(geoarc.Index(geoarc.snap(lines, 1)))), "gdal" in open("/proc/self/maps").read())
"""
    assert run(code) == "2 False\n"


def test_ctrl_c_from_a_thread_that_needs_the_gil_ends_a_call():
    # With so long a switch interval, the thread gets the GIL only if the call gives it up. The call would
    # look at 10^11 crossings, none of them steep enough to keep.
    code = """
import signal, sys, threading, time
import numpy as np
import geoarc
signal.signal(signal.SIGINT, signal.default_int_handler)
lat = np.linspace(-1, 1, 500_000)
ends = np.column_stack([0 * lat, lat, 0 * lat + 50, -lat]).reshape(-1, 2)
fan = geoarc.Lines(ends, np.arange(0, len(ends) + 1, 2))
engine = geoarc.Engine("cpu", threads=2)
sys.setswitchinterval(1000)
threading.Thread(target=lambda: (time.sleep(0.3), signal.raise_signal(signal.SIGINT))).start()
try:
    geoarc.intersect(fan, min_angle=89, engine=engine)
except KeyboardInterrupt:
    print(geoarc.distance(0, 0, 90, 0, radius=2, engine=engine))
"""
    assert run(code) == "3.141592653589793\n"


def test_threads_share_the_default_engine(routes, coast):
    want = geoarc.intersect(routes, coast)
    with ThreadPoolExecutor(3) as pool:
        assert all(got.equals(want) for got in pool.map(geoarc.intersect, [routes] * 3, [coast] * 3))


def test_a_forked_child_works():
    code = """
import multiprocessing
import numpy as np
import geoarc
points = np.linspace([0, 0], [9, 9], 100_000)
index = geoarc.Index(geoarc.Lines([[0, 1], [9, 1]]))
def total(_): return geoarc.distance(*points.T, 0, 0).sum(), geoarc.nearest(points, index)["distance"].sum()
want = total(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(total, [0]) == [want])
"""
    assert run(code) == "True\n"


@pytest.mark.skipif(geoarc.find_gpu() is not None, reason="there is a GPU")
def test_a_missing_gpu_is_an_error():
    with pytest.raises(geoarc.DeviceError):
        geoarc.Engine("gpu")


def test_the_stub_declares_what_the_module_holds():
    stub = ast.parse(Path(geoarc.__file__).with_name("_core.pyi").read_text())
    names = {node.name for node in stub.body if hasattr(node, "name")}
    names |= {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    assert {n for n in names if n[0] != "_"} == {n for n in dir(geoarc._core) if n[0] != "_"}
