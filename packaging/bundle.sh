#!/usr/bin/env bash
# Usage: bundle.sh BUILD_DIRECTORY
# Writes rafter-VERSION-linux-ARCHITECTURE.tar.xz there: the programs with every library that they
# load other than glibc, Qt's plugins, libclang's headers, the fonts and all their licences.
set -euo pipefail
shopt -s extglob
build=$(realpath "${1:?name the build directory}")
name=rafter-$("$build/bin/rafter" --version | cut -d' ' -f2)-linux-$(uname -m)
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
prefix=$staging/$name
libraries=$prefix/lib/rafter
licenses=$prefix/share/doc/rafter/licenses

qt_plugins=(
  platforms/libq{xcb,wayland-generic,offscreen}.so
  wayland-shell-integration/libxdg-shell.so wayland-decoration-client/libbradient.so
  platforminputcontexts/lib{compose,ibus}platforminputcontextplugin.so
  iconengines/libqsvgicon.so imageformats/libqsvg.so
)

# copy_system_file SOURCE DESTINATION: also records SOURCE, for the licence of its package.
copied_files=()
copy_system_file() {
  mkdir -p "$(dirname "$2")"
  cp --recursive --dereference "$1" "$2"
  copied_files+=("$(realpath "$1")")
}

copy_libraries() {
  local system_libraries plugin_directory plugin soname path
  system_libraries=$(pkg-config --variable=libdir Qt6Core)
  plugin_directory=$system_libraries/qt6/plugins
  for plugin in "${qt_plugins[@]}"; do
    copy_system_file "$plugin_directory/$plugin" "$libraries/plugins/$plugin"
  done
  # glibc has to be the host's own, since it must match the dynamic loader.
  while read -r soname path; do
    [[ $path != not ]] || { echo "$soname was not found" >&2; exit 1; }
    [[ $soname =~ ^lib(c|m|dl|rt|pthread|resolv|mvec)\.so || -e $libraries/$soname ]] ||
      copy_system_file "$path" "$libraries/$soname"
  done < <(cd "$plugin_directory" && LD_LIBRARY_PATH=$libraries:$system_libraries \
    ldd "$build"/bin/rafter{,-gui,-parse,-bench} "${qt_plugins[@]/#/./}" |
    awk '$2 == "=>" { print $1, $3 }' | sort -u)
}

# rafter-parse looks for them in clang/VERSION beside libclang.
copy_clang_headers() {
  local include_directory headers
  include_directory=$(sed -n 's/^LIBCLANG_INCLUDE_DIR:PATH=//p' "$build/CMakeCache.txt")
  for headers in "$include_directory"/../lib/clang/+([0-9])/include; do
    copy_system_file "$headers" "$libraries/clang/${headers##*/clang/}"
  done
}

copy_fonts() {
  local font
  for font in DejaVuSans{,-Bold,Mono,Mono-Bold}.ttf; do
    copy_system_file "/usr/share/fonts/truetype/dejavu/$font" "$prefix/share/rafter/fonts/$font"
  done
  font=wqy-microhei.ttc
  copy_system_file "/usr/share/fonts/truetype/wqy/$font" "$prefix/share/rafter/fonts/$font"
  cp "$(dirname "${BASH_SOURCE[0]}")/bundle/fonts.conf" "$prefix/share/rafter/fonts/"
}

# For Qt's own dialogs, in each language that Rafter has.
copy_qt_translations() {
  local language file
  for language in "$prefix"/share/rafter/translations/*.po; do
    for file in /usr/share/qt6/translations/qtbase_"$(basename "$language" .po)"*.qm; do
      [[ ! -e $file ]] || copy_system_file "$file" "$prefix/lib/rafter/translations/${file##*/}"
    done
  done
}

set_library_paths() {
  # shellcheck disable=SC2016
  local origin='$ORIGIN' file
  for file in "$libraries"/*.so*; do patchelf --set-rpath "$origin" "$file"; done
  for file in "$libraries"/plugins/*/*.so; do patchelf --set-rpath "$origin/../.." "$file"; done
  cp "$(dirname "${BASH_SOURCE[0]}")/bundle/qt.conf" "$prefix/bin/"
}

copy_licenses() {
  local file package packages=()
  [[ -f $licenses/gcc-runtime ]] || { echo "Set RAFTER_RUNTIME_LICENSE in CMake." >&2; exit 1; }
  for file in "${copied_files[@]}"; do
    # Debian records some files under /lib, which is a link to /usr/lib.
    package=$(dpkg-query --search "$file" 2> /dev/null || dpkg-query --search "${file#/usr}")
    packages+=("${package%%[:,]*}")
  done
  mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)
  for package in "${packages[@]}"; do cp "/usr/share/doc/$package/copyright" "$licenses/$package"; done
  cp --recursive --dereference /usr/share/common-licenses "$licenses/"
  {
    echo "These Debian packages supply the bundled files. Each one's licence is in the file of its name,"
    echo "and common-licenses/ has the texts that those refer to. The libraries are unchanged but for their"
    echo "search path, and may be replaced. To get the source code of one: apt-get source SOURCE=VERSION"
    printf '\nPACKAGE\tSOURCE\tVERSION\n'
    dpkg-query --show --showformat '${Package}\t${source:Package}\t${source:Version}\n' "${packages[@]}" | sort -u
  } > "$licenses/README"
}

cmake --install "$build" --prefix "$prefix" --component program --strip > /dev/null
copy_libraries
copy_clang_headers
copy_fonts
copy_qt_translations
set_library_paths
copy_licenses
ln -s bin/rafter "$prefix/rafter"
XZ_DEFAULTS=--threads=0 tar --create --xz --owner=0 --group=0 --file "$build/$name.tar.xz" -C "$staging" "$name"
echo "Wrote $build/$name.tar.xz"
