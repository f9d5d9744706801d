"""The GeoDataFrame that verbs return. Import it only where GeoPandas is in use."""

import geopandas


class GeoFrame(geopandas.GeoDataFrame):  # type: ignore[misc]
    """A GeoDataFrame that offers its geometry, too, in its Arrow stream. That needs pyarrow."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)
