#!/usr/bin/env bash
# Puts this bundle in your desktop's menu of applications. Run it again after moving the folder.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps"
cp "$here/partlens.svg" "$data/icons/hicolor/scalable/apps/"
# The Desktop Entry Specification escapes a quoted argument twice.
program=$(printf %s "$here/partlens-explorer" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
  grep -v '^Exec=' "$here/partlens.desktop"
  printf 'Exec="%s" %%f\n' "$program"
} >"$data/applications/partlens.desktop"
echo "Partlens is in the menu."
