#!/usr/bin/env bash
# Usage: run.sh [SECONDS]. Findings and corpora stay in build-fuzz/fuzz/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
seconds=${1:-600}
tests/sanitize.sh fuzz {frontend,python,fortran,readers,question}_fuzzer

# Clang would start a thread for each parse, and the sanitizer record a stack for each allocation.
export LIBCLANG_NOTHREADS=1 HWLOC_HIDE_ERRORS=2
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16:detect_leaks=0
ASAN_OPTIONS+=:detect_stack_use_after_return=0:allocator_release_to_os_interval_ms=-1

fuzz() {
  local name=$1 directory=build-fuzz/fuzz/$1
  shift
  mkdir -p "$directory/corpus"
  "build-fuzz/bin/${name}_fuzzer" -max_total_time="$seconds" -timeout=30 -len_control=0 \
    -detect_leaks=0 -entropic_scale_per_exec_time=1 -artifact_prefix="$directory/" \
    "$directory/corpus" "$@"
}

# The front end's tests hold many kernels to a file.
cases=build-fuzz/fuzz/cases
mkdir -p $cases
cat tests/core/frontend/fixtures/*.txt |
  awk -v directory=$cases '/^\/\/\/\// { close(file); file = directory "/" NR; next } { print > file }'

fuzz frontend -max_len=2000 $cases resources/kernels tests/benchmarks/run/fixtures
fuzz python -max_len=2000 resources/kernels
fuzz fortran -max_len=2000 resources/kernels
fuzz readers -max_len=32000 tests/core/{formats,machine,probe}/fixtures resources/{machines,lessons}
fuzz question -max_len=600 tests/fuzz/fixtures
