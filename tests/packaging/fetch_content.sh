# shellcheck shell=bash source-path=SCRIPTDIR
# A host that embeds libdwf gets the library alone, and neither's flags spoil the other's.
source "$(dirname "$0")/common.sh"

# A repository of the files as they are now, committed or not, and without the tests or programs.
mkdir origin
cp -r "$SOURCE_DIR"/{CMakeLists.txt,cmake,include,shims,src} origin
git -C origin init --quiet
git -C origin add .
git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit --quiet --message test

configure_consumer "-DDWF_URL=file://$scratch/origin" "-DDWF_TAG=$(git -C origin rev-parse HEAD)" \
    -DCMAKE_BUILD_TYPE= -DCMAKE_C_FLAGS=-Ofast -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
grep -x 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt || fail "the host's build type has changed"
if grep -E '^(CMOCKA|JANSSON)' build/CMakeCache.txt; then
    fail "the library alone needs neither cmocka nor jansson"
fi

grep '"command".*dwf_objects' build/compile_commands.json >library
grep '"command".*example_hop_c\.' build/compile_commands.json >host
if grep -e -Werror -e -Ofast library || grep -v -e '-O3.*-fno-fast-math -ffp-contract=off' library; then
    fail "the library is compiled with the wrong flags"
fi
if grep -e -ffp-contract -e -fopenmp -e -O3 -e _GNU_SOURCE host || grep -v -e -Ofast host; then
    fail "the host is compiled with the wrong flags"
fi

# Unoptimised, the library compiles far sooner.
"$CMAKE" -B build -S consumer -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS= -DEXAMPLES=hop
run_consumer
