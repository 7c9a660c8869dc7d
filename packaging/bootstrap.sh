#!/usr/bin/env bash
# Checks the toolchain, installs missing Debian or Ubuntu packages, builds, then runs the command.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
# shellcheck source=packaging/packages.sh
source "$root/packaging/packages.sh"

usage() {
  cat <<'TEXT'
Usage: packaging/bootstrap.sh COMMAND
  run [ARGUMENTS...]    build and start rafter
  test                  build and run the tests
  build                 only build
  package               build the Debian package in build/
  bundle                build a relocatable .tar.xz, with its libraries, in build/
  benchmark [TOPIC...]  time every feature, or these, beside the peers that are installed
TEXT
}

# A compiler can take 2 GB, so a small machine gets fewer of them than it has cores.
get_job_count() {
  local gigabytes jobs
  gigabytes=$(awk '/^MemAvailable:/ { print int($2 / 1048576) }' /proc/meminfo)
  jobs=$(nproc)
  ((jobs > gigabytes / 2)) && jobs=$((gigabytes / 2))
  echo $((jobs > 0 ? jobs : 1))
}

# prepare_system [PACKAGE...]
prepare_system() {
  check_toolchain
  install_missing "${build_packages[@]}" "$@"
}

build_targets() {
  if [[ ! -f $build/CMakeCache.txt ]]; then
    cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER="$(get_compiler)" \
      -DRAFTER_WARNINGS_AS_ERRORS="${RAFTER_WARNINGS_AS_ERRORS:-OFF}" >&2 ||
      { rm -f "$build/CMakeCache.txt"; exit 1; }
  fi
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(get_job_count)}" --target "$@" >&2
}

command=${1:-}
shift || true
case $command in
run | build)
  prepare_system
  build_targets rafter
  [[ $command == build ]] || exec "$build/bin/rafter" "$@"
  ;;
test)
  check_node
  prepare_system "${test_packages[@]}"
  build_targets all
  ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
  "$root/tests/check_skips.sh" "$build/Testing/Temporary/LastTest.log"
  ;;
package)
  prepare_system dpkg-dev file
  build_targets rafter
  (cd "$build" && cpack)
  ;;
bundle)
  prepare_system patchelf xz-utils
  build_targets rafter
  "$root/packaging/bundle.sh" "$build"
  ;;
benchmark)
  prepare_system "${test_packages[@]}"
  build_targets rafter benchmarks
  exec "$root/tests/benchmarks/run.sh" "$build" "$@"
  ;;
-h | --help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
