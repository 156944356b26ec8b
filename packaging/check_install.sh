#!/usr/bin/env bash
# Installs a built wheel, and the last commit from a git URL, outside the checkout, and runs the demo with both commands.
source "$(dirname "${BASH_SOURCE[0]}")/clean_environment.sh"
wheel=$(build_wheel)
clean_environment "$scratch/wheel" "$wheel"
try_programs "$scratch/wheel/bin" "$root/dist/from-wheel.png"
clean_environment "$scratch/git" "partlens @ git+file://$root"
try_programs "$scratch/git/bin" "$root/dist/from-git.png"
