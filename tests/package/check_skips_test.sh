#!/usr/bin/env bash
# Tests check_skips.sh on logs with one skipped test each.
set -euo pipefail
script=$(dirname "$(realpath "$0")")/../check_skips.sh
unset CI RAFTER_SAMPLES RAFTER_POLYBENCH

# expect_status STATUS REASON [NAME=VALUE...]
expect_status() {
  local status=0 output
  output=$(env "${@:3}" "$script" <(printf 'PASS   : A::a()\nSKIP   : A::b() %s\n' "$2") 2>&1) || status=$?
  [[ $status == "$1" && $output == *"A::b() $2" ]] && return
  echo "expected status $1 for \"$2\" with ${*:3}, got $status: $output"
  exit 1
}

expect_status 0 "Clang is not installed"
expect_status 1 "Clang is not installed" CI=true
expect_status 0 "needs a GPU" CI=true
expect_status 0 "needs RAFTER_POLYBENCH" CI=true RAFTER_SAMPLES=/samples
expect_status 1 "needs RAFTER_POLYBENCH" CI=true RAFTER_POLYBENCH=/polybench
expect_status 0 "RAFTER_SAMPLES is not set" CI=true
expect_status 1 "RAFTER_SAMPLES is not set" CI=true RAFTER_SAMPLES=/samples
