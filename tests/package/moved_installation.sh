#!/usr/bin/env bash
# Installs a build, moves the result, then uses its program and builds the example against its core.
set -euo pipefail
build=$1
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CONFIG_HOME=$scratch XDG_DATA_HOME=$scratch XDG_STATE_HOME=$scratch

cmake --install "$build" --prefix "$scratch/first" > /dev/null
prefix="$scratch/moved here"
mv "$scratch/first" "$prefix"

"$prefix/bin/rafter" plot "$here/../fixtures/kernels/daxpy.c" -m v100 -o "$scratch/daxpy.svg"
grep -q 'GFLOP/s' "$scratch/daxpy.svg"

cmake -S "$here/example" -B "$scratch/example" -DCMAKE_PREFIX_PATH="$prefix" > /dev/null
cmake --build "$scratch/example" > /dev/null
# 2 flop for 24 B, under roofs of 16 GFLOP/s and 16 GB/s.
diff <("$scratch/example/example") - <<< 'min(16, 0.0833 × 16) = 1.33 GFLOP/s'
