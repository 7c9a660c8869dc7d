#!/usr/bin/env bash
# Usage: sanitize.sh address|thread|fuzz [TARGET...]
# Builds with Clang's sanitizers in build-KIND/. With no target it runs the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=packaging/packages.sh
source packaging/packages.sh

kind=${1:?address, thread or fuzz}
shift
case $kind in
address) flags="-fsanitize=address,undefined -fno-sanitize-recover=all" ;;
fuzz) flags="-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all" ;;
thread) flags="-fsanitize=thread" ;;
*) exit 2 ;;
esac
install_missing "${build_packages[@]}" "${test_packages[@]}" libclang-rt-22-dev llvm-22
cmake -B "build-$kind" -G Ninja -DCMAKE_BUILD_TYPE=Sanitize -DRAFTER_SANITIZER="$kind" \
  -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_CXX_FLAGS="$flags -gline-tables-only -D_GLIBCXX_ASSERTIONS $(get_clang_library_option)"
cmake --build "build-$kind" --parallel "$(nproc)" --target "${@:-all}"
(($# == 0)) || exit 0

# A timed kernel's data go with its process. libgettextpo leaks each msgctxt of a language, which
# is read once, and PoCL leaks the passes of its compiler.
printf 'leak:%s\n' rafter_locate libgettextpo libpocl libLLVM-15 > "build-$kind/leaks"
export LSAN_OPTIONS=suppressions=$PWD/build-$kind/leaks:print_suppressions=0
# Kernels that crash on purpose have to die of their signal.
signals=handle_segv=0:handle_sigfpe=0
export ASAN_OPTIONS=$signals
# Qt is not built with the thread sanitizer, which therefore cannot see its locks.
export TSAN_OPTIONS=$signals:ignore_noninstrumented_modules=1
ctest --test-dir "build-$kind" --output-on-failure --parallel "$(nproc)" --exclude-regex package
