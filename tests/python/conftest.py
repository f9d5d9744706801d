from pathlib import Path

import geopandas
import pyproj
import pytest

pyproj.network.set_network_enabled(False)  # conda turns it on, to fetch datum grids.


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::geoarc.Notice")


DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="session")
def routes():
    return geopandas.read_file(DATA / "routes.shp")


@pytest.fixture(scope="session")
def coast():
    return geopandas.read_file(DATA / "coast.shp")
