#!/usr/bin/env bash
# Sets up whatever is missing and runs the tests. Arguments go to pytest.
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
install_partlens test
cd "$root"
if [ "$(uname)" = Linux ] && [ -z "${DISPLAY:-}" ]; then
  install_debian_packages xvfb xauth
  exec xvfb-run --auto-servernum --server-args='-screen 0 1920x1200x24' "$venv/bin/pytest" "$@"
fi
exec "$venv/bin/pytest" "$@"
