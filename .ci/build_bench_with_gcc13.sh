#!/usr/bin/env bash
# Builds rafter-bench alone with GCC 13, the compiler of GPU hosts, and starts it.
# Debian 12 does not package GCC 13, so it comes from conda-forge unless g++-13 is on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=$PWD/build/gcc13

compiler=$(command -v g++-13) || {
  compiler=$build/toolchain/bin/x86_64-conda-linux-gnu-g++
  [[ -x $compiler ]] ||
    micromamba create --quiet --yes --prefix "$build/toolchain" --override-channels --channel conda-forge \
      gxx_impl_linux-64=13
}

# With --sysroot=/, conda-forge's compiler uses Debian's headers and libraries.
multiarch=$(uname -m)-linux-gnu
cmake -S . -B "$build" -G Ninja -DRAFTER_BENCH_ONLY=ON -DRAFTER_WARNINGS_AS_ERRORS=ON \
  -DCMAKE_CXX_COMPILER="$compiler" \
  -DCMAKE_CXX_FLAGS="--sysroot=/ -idirafter /usr/include/$multiarch -B/usr/lib/$multiarch" \
  -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,/usr/lib/$multiarch" > /dev/null
cmake --build "$build" --parallel "$(nproc)"
"$build/bin/rafter-bench" --help > /dev/null
