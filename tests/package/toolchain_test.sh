#!/usr/bin/env bash
# Tests that the bootstrap script names an outdated compiler and an outdated CMake before it builds.
set -euo pipefail
bootstrap=$(dirname "$(realpath "$0")")/../../packaging/bootstrap.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '#!/bin/sh\necho "cmake version 3.25.1"\n' > "$scratch/cmake"
chmod +x "$scratch/cmake"

if CXX=g++-12 PATH=$scratch:$PATH "$bootstrap" build 2> "$scratch/errors"; then exit 1; fi
grep 'GCC 16 or newer, but g++-12 is GCC 12' "$scratch/errors"
grep 'CMake 4.4 or newer, but cmake is version 3.25.1' "$scratch/errors"

if CXX=no-such-compiler "$bootstrap" build 2> "$scratch/errors"; then exit 1; fi
grep 'GCC 16 or newer, but no-such-compiler is not installed' "$scratch/errors"
