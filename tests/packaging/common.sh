# shellcheck shell=bash
# Moves to a scratch folder outside the checkout. The settings come from CMakeLists.txt.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$*" >&2
    exit 1
}

# Builds the examples as C and as C++ in a project of a user's. Arguments go to CMake.
configure_consumer() {
    cp -r "$SOURCE_DIR/tests/packaging/consumer" "$SOURCE_DIR/examples" .
    "$CMAKE" -S consumer -B build "$@"
}

run_consumer() {
    "$CMAKE" --build build
    for program in build/example_*; do
        echo "== $program"
        "$program"
    done
}
