# shellcheck shell=bash disable=SC2034
# The toolchain and the Debian or Ubuntu packages that Rafter is built with, and how to get them.

build_packages=(
  libc6-dev ninja-build pkgconf
  qt6-base-dev qt6-charts-dev qt6-svg-dev qt6-qpa-plugins qt6-wayland libqt6opengl6-dev libgl-dev
  fonts-dejavu-core python3 python3-numpy gfortran llvm-22
  libclang-22-dev libclang-common-22-dev libflang-22-dev llvm-22-dev
  libgettextpo-dev libharfbuzz-dev fonts-wqy-microhei qt6-translations-l10n gettext
  libicu-dev libhwloc-dev libhwy-dev libbenchmark-dev opencl-c-headers
  libcli11-dev libcsv-dev libgmp-dev libisl-dev nlohmann-json3-dev
)
# The tests time kernels with older and other compilers too, and open web pages in Chromium.
test_packages=(ocl-icd-libopencl1 pocl-opencl-icd g++-12 clang-22 libomp-22-dev chromium)

get_compiler() { echo "${CXX:-$(command -v g++-16 || echo g++)}"; }

# Makes Clang use the standard library of the compiler that builds Rafter.
get_clang_library_option() {
  echo "--gcc-install-dir=$(dirname "$("$(get_compiler)" -print-libgcc-file-name)")"
}

# Reports every outdated or missing tool. Debian 12 packages neither, so none is installed here.
check_toolchain() {
  local compiler version problems=()
  compiler=$(get_compiler)
  if ! version=$("$compiler" -dumpversion 2> /dev/null); then
    problems+=("GCC 16 or newer, but $compiler is not installed")
  elif ((${version%%.*} < 16)); then
    problems+=("GCC 16 or newer, but $compiler is GCC $version")
  fi
  if ! version=$(cmake --version 2> /dev/null | awk 'NR == 1 { print $3 }'); then
    problems+=("CMake 4.4 or newer, but cmake is not installed")
  elif ! printf '4.4\n%s\n' "$version" | sort --version-sort --check=quiet; then
    problems+=("CMake 4.4 or newer, but cmake is version $version")
  fi
  ((${#problems[@]} > 0)) || return 0
  printf 'Rafter needs %s.\n' "${problems[@]}" >&2
  echo "CXX selects the compiler, and PATH selects cmake. docs/install.md shows how to get both." >&2
  return 1
}

# The tests of the web page run on Node.js, and Debian 12's is too old.
check_node() {
  local version
  version=$(node --version 2> /dev/null) || version=v0
  version=${version#v}
  ((${version%%.*} < 26)) || return 0
  echo "The tests need Node.js 26 or newer, with npm, on PATH. conda-forge has it as nodejs." >&2
  return 1
}

install_missing() {
  if ! command -v apt-get > /dev/null; then
    echo "This system has no apt, so nothing is installed: docs/install.md lists what is needed." >&2
    return
  fi
  local package present missing=() as_root=()
  # With what they provide: Ubuntu has folded some of these packages into others.
  present=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed//p' | tr ',\n' '  ')
  for package in "$@"; do
    [[ $present == *" $package "* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
