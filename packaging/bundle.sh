#!/usr/bin/env bash
# Builds the desktop bundle in dist/Partlens. With --check, also runs the demo from it (Linux only).
source "$(dirname "${BASH_SOURCE[0]}")/clean_environment.sh"
wheel=$(build_wheel)
clean_environment "$scratch/env" "$wheel" pyinstaller
"$scratch/env/bin/pyinstaller" --noconfirm --workpath "$scratch/work" --distpath "$root/dist" \
  "$root/packaging/bundle/partlens.spec"
rm -rf "$scratch/env"  # so that the check cannot lean on it
[ "${1:-}" != --check ] || try_programs "$root/dist/Partlens" "$root/dist/from-bundle.png"
