# All that geoarc needs to build and pass its tests, bar CUDA. See CONTRIBUTING.md.
name: geoarc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cairo
  - cmake
  - cxx-compiler
  - expat  # For Cairo: its pkg-config file needs each package so marked.
  - fmt
  - fonts-conda-forge
  - freetype  # For Cairo.
  - geographiclib-cpp
  - glib  # For Cairo.
  - gmock
  - gtest
  - libgdal-core
  - libnetcdf
  - mpfr
  - ninja
  - pkg-config
  - xorg-xorgproto  # For Cairo.
  - zlib  # For Cairo.
  # The Python package and its tests.
  - cdo
  - geopandas-base
  - nanobind
  - nco
  - netcdf4
  - polars
  - pyarrow
  - pyogrio
  - pyproj
  - pytest
  - python
  - python-duckdb
  - scikit-build-core
  - scipy
  - xarray
