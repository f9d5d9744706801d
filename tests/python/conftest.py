from pathlib import Path

import geopandas
import pytest

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="session")
def routes():
    return geopandas.read_file(DATA / "routes.shp")


@pytest.fixture(scope="session")
def coast():
    return geopandas.read_file(DATA / "coast.shp")
