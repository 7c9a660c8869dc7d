#!/usr/bin/env bash
# Puts the .deb or the bundle in a clean Debian root, and uses it there as an ordinary user.
# Usage, as root: packaging/check-package.sh PACKAGE [SCREENSHOT_DIRECTORY]
set -euo pipefail
package=$(realpath "${1:?name the .deb or the .tar.xz}")
screenshot_directory=${2:-}
# shellcheck source=packaging/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/packages.sh"
install_missing debootstrap lintian xvfb xdotool weston imagemagick

root=$(mktemp -d)
trap 'jobs -p | xargs --no-run-if-empty kill; wait; rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
# shellcheck source=/dev/null
debootstrap --variant=minbase "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$root" > /dev/null

# The mounts end with their namespace, so nothing of the host is left under the root.
run_in_root() {
  # shellcheck disable=SC2016
  unshare --mount sh -c 'for directory in proc sys dev; do mount --rbind "/$directory" "$0/$directory"; done
    exec chroot "$0" "$@"' "$root" "$@"
}
run_as_student() {
  # shellcheck disable=SC2016
  run_in_root runuser --login student --command 'PATH=~/Programs/bin:$PATH bash -eu -o pipefail'
}
run_in_root useradd --create-home student

check_deb() {
  lintian --fail-on error "$package"
  cp "$package" "$root/tmp/rafter.deb"
  # Debian 12 has libclang 22 among its security updates, which debootstrap does not enable.
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u > "$root/etc/apt/sources.list"
  run_in_root apt-get update -qq
  run_in_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends /tmp/rafter.deb > /dev/null
  run_as_student <<'SCRIPT'
cat > norm.cpp <<'KERNEL'
#include <cmath>
#include <vector>
void norm(const std::vector<double>& x, std::vector<double>& y, int n) {
  for (int i = 0; i < n; i++) y[i] = std::sqrt(x[i] * x[i] + 1);
}
KERNEL
rafter run norm.cpp -D n=1000 --json | grep '"flops": 3000,'
SCRIPT
  run_in_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3 > /dev/null
  run_as_student <<'SCRIPT'
printf 'def scale(x, n):\n    for i in range(n):\n        x[i] = 2 * x[i] + 1\n' > scale.py
rafter analyze scale.py -m sx-9 -D n=1000 --json | grep '"flops": 2000,'
SCRIPT
}

# The root has neither a compiler nor any header, and cannot unpack xz.
unpack_bundle() {
  xz --decompress --stdout "$package" > "$root/tmp/rafter.tar"
  run_as_student <<< 'mkdir Programs && tar -xf /tmp/rafter.tar -C Programs --strip-components=1'
}

if [[ $package == *.deb ]]; then check_deb; else unpack_bundle; fi
run_as_student <<'SCRIPT'
cat > norm.c <<'KERNEL'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
void norm(const double* x, double* y, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = sqrt(x[i] * x[i] + 1);
}
KERNEL
rafter probe -o machine.json
rafter analyze norm.c -m machine.json -D n=1000 --json | grep '"flops": 3000,'
cat > scale.f90 <<'KERNEL'
subroutine scale(n, x)
  integer :: n
  real(8) :: x(n)
  x = 2 * x + 1
end subroutine
KERNEL
rafter analyze scale.f90 -m machine.json -D n=1000 --json | grep '"flops": 2000,'
for extension in svg pdf png; do rafter plot norm.c -m machine.json -o "norm.$extension" && test -s "norm.$extension"; done
grep -q 'GFLOP/s' norm.svg
rafter plot --lesson counting --locale zh -o counting.html
grep -q '@font-face' counting.html
rafter plot --lesson blocking --questions --variants 2 --size a4 --locale de -o sheet.pdf
test -s sheet-key.csv
SCRIPT

# The display servers run on the host, so their dependencies cannot stand in for one that the package lacks.
Xvfb -displayfd 3 -screen 0 1366x768x24 -ac 3> "$root/tmp/display" 2> /dev/null &
until [[ -s $root/tmp/display ]]; do sleep 0.1; done
DISPLAY=:$(< "$root/tmp/display")
export DISPLAY

# show_window NAME VARIABLES [X11_TITLE]: the window must still be open when its timeout ends it.
show_window() {
  run_as_student <<< "$2 timeout 10 rafter 2> $1.log || [[ \$? == 124 ]] || { cat $1.log; false; }" &
  sleep 8
  [[ -z $screenshot_directory ]] || import -window root "$screenshot_directory/$1.png"
  [[ -z ${3:-} ]] || xdotool search --onlyvisible --name "$3" > /dev/null
  wait $!
}
show_window x11 "DISPLAY=$DISPLAY" "Untitled.*Rafter"

mkdir -m 700 "$root/run/wayland"
XDG_RUNTIME_DIR=$root/run/wayland weston --backend=x11-backend.so --use-pixman --width=1366 --height=768 \
  --socket=wayland-0 > /dev/null 2>&1 &
timeout 20 sh -c "until [ -S '$root/run/wayland/wayland-0' ]; do sleep 0.1; done"
run_in_root chown --recursive student /run/wayland
show_window wayland "XDG_RUNTIME_DIR=/run/wayland WAYLAND_DISPLAY=wayland-0 WAYLAND_DEBUG=1"
grep -q 'xdg_toplevel.*set_title.*Rafter' "$root/home/student/wayland.log"
echo "The package works in a clean root."
