#!/usr/bin/env bash
# Usage: run.sh BUILD [TOPIC...]. A topic is a directory here; with none, all run, one after another.
set -euo pipefail
build=$1
shift
topics=("$@")
((${#topics[@]} > 0)) || mapfile -t topics < <(find "$(dirname "$0")" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)

for peer in likwid-bench valgrind clpeak; do
  command -v "$peer" > /dev/null || echo "$peer is not installed, so there are no ratios to it."
done
status=0
for topic in "${topics[@]}"; do
  printf '\n== %s\n' "$topic"
  "$build/tests/tests_benchmarks_$topic" || status=1
done
exit $status
