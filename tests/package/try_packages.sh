#!/usr/bin/env bash
# Installs the last commit in each way that users can, and runs the main job outside the checkout.
# Takes any of: deb wheel pip git fetch. What deb and wheel make is left in dist/.
# Each compiles the engine anew: set CUDAARCHS to one architecture, or GEOARC_CUDA=OFF, to be quicker.
# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"

dist=$source_dir/dist
mkdir -p "$dist"
export CMAKE_GENERATOR=Ninja
export CMAKE_ARGS="-DGEOARC_CUDA=${GEOARC_CUDA:-ON} ${CMAKE_ARGS-}"
read -ra cmake_flags <<<"$CMAKE_ARGS"
if command -v ccache >/dev/null; then
  # With build folders just below the source, all ways give the same compiler the same relative paths.
  export CMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1
  export CXX=${CXX:-c++} SKBUILD_BUILD_DIR=build-pip TMPDIR=$scratch
fi
git clone --quiet "$source_dir" geoarc

try_deb() {
  cmake -S geoarc -B geoarc/build --log-level=NOTICE -DCMAKE_INSTALL_PREFIX=/usr -DGEOARC_{TESTS,BENCH}=OFF \
    "${cmake_flags[@]}"
  cmake --build geoarc/build --target package
  local package=(geoarc/build/geoarc_*.deb)
  apt-get install --simulate "./${package[0]}" >/dev/null
  dpkg-deb --field "${package[0]}" Depends | grep libgdal
  dpkg-deb --extract "${package[0]}" root
  check_command root/usr/bin/geoarc
  cp "${package[0]}" "$dist"
}

# Takes what pip should install.
check_pip_install() {
  python3 -m venv --clear venv
  venv/bin/pip install --quiet --disable-pip-version-check "$1"
  expect "$london_to_new_york" venv/bin/python -c '
import geoarc
assert "gdal" not in open("/proc/self/maps").read()
print(f"{geoarc.distance(-0.46, 51.47, -73.78, 40.64):.17g} m")'
  venv/bin/pip install --quiet --disable-pip-version-check --no-compile "geoarc[geopandas]"
  expect "$sample_contacts" venv/bin/python -c '
import geoarc, geopandas
print(len(geoarc.intersect(*map(geopandas.read_file, ["data/routes.shp", "data/coast.shp"]))))'
  venv/bin/python -c 'import geoarc; print("Built with CUDA:", geoarc.built_with_cuda())'
}

# auditwheel copies GeographicLib into it.
try_wheel() {
  python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir plain ./geoarc
  auditwheel repair --wheel-dir wheel plain/*.whl
  check_pip_install wheel/*.whl
  ldd venv/lib/*/site-packages/geoarc/_core.*.so | grep 'geoarc.libs/libGeographicLib'
  cp wheel/*.whl "$dist"
}

try_pip() { check_pip_install ./geoarc; }

try_git() { check_pip_install "git+file://$source_dir"; }

try_fetch() {
  cp -r "$source_dir/tests/package/fetch" .
  cmake -S fetch -B fetch/build --log-level=NOTICE -DCMAKE_BUILD_TYPE=Release -DGEOARC_IO=OFF \
    -DREPOSITORY="file://$source_dir" -DCOMMIT="$(git -C geoarc rev-parse HEAD)" "${cmake_flags[@]}"
  cmake --build fetch/build
  check_examples fetch/build/examples
}

(($#)) || set -- deb wheel pip git fetch
for way; do
  echo "== $way"
  "try_$way"
done
echo "All work: $*"
