#!/usr/bin/env bash
# Sourced by run.sh and test.sh: installs Qt's system libraries and makes .venv, skipping what is already there.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

install_debian_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() package as_root=()
  for package in "$@"; do
    # Newer releases add "t64" to some libraries' names.
    [[ $(dpkg-query -W -f '${Status}' "$package" "${package}t64" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing system packages: ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

install_debian_packages libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 \
  libxcb-keysyms1 libxcb-shape0 libxcb-xinerama0 libxcb-image0 libxcb-render-util0 libdbus-1-3 libfontconfig1 \
  libglib2.0-0 fonts-dejavu-core

if [ ! -x "$venv/bin/pip" ]; then
  python=${PYTHON:-python3}
  command -v "$python" >/dev/null && "$python" -c 'import ensurepip' 2>/dev/null || install_debian_packages python3-venv
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "Partlens needs Python 3.11 or newer. Name one with PYTHON=/path/to/python." >&2
    exit 1
  fi
  "$python" -m venv "$venv"
fi

# install_partlens [EXTRA]: reinstalls only when the requirements have changed.
install_partlens() {
  local stamp=$venv/installed-${1:-app} wanted
  wanted=$(cat "$root/pyproject.toml" "$root/packaging/constraints.txt" | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
  echo "Installing Partlens into $venv. The first time takes some minutes." >&2
  "$venv/bin/pip" install --constraint "$root/packaging/constraints.txt" --editable "$root${1:+[$1]}" >&2
  echo "$wanted" >"$stamp"
}
