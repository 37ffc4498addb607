# shellcheck shell=bash source-path=SCRIPTDIR
# The shared library exports exactly what the headers declare, and every name in the archive is ours.
source "$(dirname "$0")/common.sh"

names() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

headers=("$SOURCE_DIR"/include/dwf/*.h)
for transport in mpi qmp; do
    if grep -qi "define DWF_HAVE_$transport 0" "$BUILD_DIR/include/dwf/config.h"; then
        echo "dwf_comm_create_$transport"
    fi
done >absent
cat "${headers[@]}" | grep -v '^#' | tr '\n' ' ' | grep -oE 'DWF_API [^(]*' | grep -oE '\w+$' |
    grep -vxFf absent | sort -u >declared
names --dynamic "$LIBRARY" | diff declared - || fail "'<' is only declared, '>' only exported"

if names "$ARCHIVE" | grep -v -e '^dwf_' -e '^\.gomp_'; then
    fail "these names could collide with a host's"
fi
if nm --dynamic --undefined-only "$LIBRARY" |
    grep -E ' (abort|exit|__assert_fail|printf|__printf_chk|puts|perror|stdout|stderr)(@|$)'; then
    fail "the library must not print, exit or abort"
fi
readelf --dynamic "$LIBRARY" | grep -F "soname: [libdwf.so.${VERSION%.*}]"
