#!/usr/bin/env bash
# Usage: check_skips.sh CTEST_LOG
# Lists the skipped tests. With CI=true, fails if one was skipped for a reason other than absent
# PolyBench sources, an absent GPU or absent samples.
set -euo pipefail

skips=$(sed -n 's/^SKIP *: //p' "$1")
status=0
while IFS= read -r skip; do
  [[ -n $skip ]] || continue
  if [[ $skip == *"needs a GPU"* ||
        ($skip == *RAFTER_POLYBENCH* && -z ${RAFTER_POLYBENCH:-}) ||
        ($skip == *RAFTER_SAMPLES* && -z ${RAFTER_SAMPLES:-}) ||
        ${CI:-} != true ]]; then
    echo "Skipped: $skip"
  else
    echo "Skipped, which is an error with CI=true: $skip" >&2
    status=1
  fi
done <<< "$skips"
exit $status
