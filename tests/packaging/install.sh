# shellcheck shell=bash source-path=SCRIPTDIR
# An installed libdwf, moved to another prefix, serves find_package and pkg-config.
source "$(dirname "$0")/common.sh"

"$CMAKE" --install "$BUILD_DIR" --prefix "$scratch/first"
prefix=$scratch/moved
mv first "$prefix"
if grep -rlIF "$SOURCE_DIR/" "$prefix"; then
    fail "these files name the checkout"
fi
if grep -rl "stand-in" "$prefix"; then
    fail "these files hold the stand-in for QMP"
fi
"$prefix/bin/dwf" --version
"$prefix/bin/dwf-bench" --version

# Each header stands alone, in strict C and C++. Only dwf/mpi.h needs MPI's.
for header in "$prefix"/include/dwf/*.h; do
    [[ $header != */mpi.h ]] || continue
    for standard in c11 c++11; do
        "$CC" -x "${standard%11}" -std=$standard -fsyntax-only -Wall -Wextra -Wpedantic -Werror \
            "-I$prefix/include" -include "$header" - <<<"int main(void) { return 0; }"
    done
done

configure_consumer "-DCMAKE_PREFIX_PATH=$prefix"
run_consumer

"$CMAKE" -S examples -B alone "-DCMAKE_PREFIX_PATH=$prefix"
"$CMAKE" --build alone --target example_hop
alone/example_hop

export PKG_CONFIG_PATH=$prefix/$LIB_DIR/pkgconfig
pkg-config --exact-version "$VERSION" dwf
read -ra flags < <(pkg-config --cflags --libs dwf)
"$CC" examples/hop.c "${flags[@]}" -lm -o shared
LD_LIBRARY_PATH=$prefix/$LIB_DIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./shared

rm "$prefix/$LIB_DIR"/libdwf.so*
read -ra flags < <(pkg-config --static --cflags --libs dwf)
"$CC" examples/solve.c "${flags[@]}" -o static
./static
