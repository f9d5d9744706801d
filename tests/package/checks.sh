# shellcheck shell=bash
# What the tests of installs share. It leaves its caller in an empty folder, with a copy of the sample.
set -euo pipefail

source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source_dir/data" .

sample_contacts=2260
london_to_new_york='5539858.8357833987 m'

# Takes the output that is right, then a command.
expect() {
  local got
  got=$("${@:2}")
  [[ $got == "$1" ]] && return
  printf '%s printed\n%s\nin place of\n%s\n' "${*:2}" "$got" "$1" >&2
  return 1
}

# Takes the geoarc command.
check_command() {
  expect $((sample_contacts + 1)) wc -l < <("$1" intersect data/routes.shp data/coast.shp -q)
}

# Takes the folder in which apps/examples was built.
check_examples() {
  expect "$london_to_new_york"$'\n''0 meets 1 at -14.891664258890403, 53.384189838884595' "$1/crossings"
  if [[ -e $1/files ]]; then
    expect "$sample_contacts contacts" "$1/files" data/routes.shp data/coast.shp "$1/contacts.gpkg"
  fi
  local program
  for program in "$1"/{on_device,own_kernel}; do
    [[ -e $program ]] || continue
    expect 'There is no GPU.' "$program" 2>/dev/null || expect "$london_to_new_york" "$program"
  done
}
