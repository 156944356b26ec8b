#!/usr/bin/env bash
# Sourced by bundle.sh and check_install.sh. uv links packages from its cache, so a new environment is cheap.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
[ -x "$venv/bin/uv" ] || "$venv/bin/pip" install --quiet uv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

build_wheel() {
  "$venv/bin/uv" build --quiet --wheel --python "$venv/bin/python" --out-dir "$scratch" "$root"
  echo "$scratch"/partlens-*.whl
}

# clean_environment FOLDER REQUIREMENT...: holds these and what they declare, and nothing else.
clean_environment() {
  "$venv/bin/uv" venv --quiet --python "$venv/bin/python" "$1"
  "$venv/bin/uv" pip install --quiet --python "$1" --constraint "$root/packaging/constraints.txt" "${@:2}"
}

# try_programs FOLDER SCREENSHOT
try_programs() {
  install_debian_packages xvfb xauth xdotool
  "$venv/bin/uv" pip install --quiet --python "$venv" numpy pillow # for the script, which looks at the screen
  xvfb-run --auto-servernum --server-args='-screen 0 1440x900x24' "$venv/bin/python" "$root/packaging/try_programs.py" "$@"
}
