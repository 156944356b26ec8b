#!/usr/bin/env bash
# Sets up whatever is missing and opens Partlens: run.sh [PROJECT | FILE | FOLDER]
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
install_partlens
exec "$venv/bin/partlens-explorer" "$@"
