#!/usr/bin/env bash
# Installs the given build into an empty prefix, moves that, and builds and runs the examples against it.
build_dir=$(realpath "$1")
# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"

cmake --install "$build_dir" --prefix first >/dev/null
prefix="$scratch/moved here"
mv first "$prefix"
if grep -rlF -e "$source_dir" -e "$build_dir" -e "$scratch" --include='*.cmake' "$prefix"; then
  echo "These name a folder that will be gone." >&2
  exit 1
fi

cp -r "$source_dir/apps/examples" .
cmake -S examples -B build --log-level=NOTICE -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_CXX_FLAGS="${CXXFLAGS-} -O1 -ffast-math -Wall -Wextra -Werror" -DCMAKE_CUDA_FLAGS=--use_fast_math
cmake --build build
check_examples build

if [[ -e $prefix/include/geoarc/io ]]; then
  test -e build/files
  check_command "$prefix/bin/geoarc"
fi
if ldd build/crossings | grep libgdal; then
  echo "geoarc::engine must not load GDAL." >&2
  exit 1
fi
