#!/usr/bin/env bash
# Runs the tests on the Windows build of Blender's module, under Wine. The arguments go to pytest.
# It needs wine, micromamba and pip. The first run installs about 2 GB into .venv-windows.
set -euo pipefail
cd "$(dirname "$0")/.."

home=$PWD/.venv-windows
export WINEPREFIX=$home/wine WINEDEBUG=-all
# Wine would otherwise offer to download .NET and a browser engine. Its C library lacks the complex functions that
# numpy calls, so it takes Windows' own C and C++ libraries, which come with Python.
export WINEDLLOVERRIDES="mscoree=;mshtml=;ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b"

for program in wine micromamba; do
  command -v $program >/dev/null || { echo "The tests for Windows need $program on the PATH." >&2; exit 1; }
done

if [ ! -f "$home/.ready" ]; then
  rm -rf "$home"
  mkdir -p "$home"
  winecfg -v win10
  micromamba create --yes --quiet --prefix "$home/python" --platform win-64 --channel conda-forge python=3.11
  # Later versions of hypothesis and jsonschema have parts in Rust, which Wine 8 cannot load.
  python3 -m pip install --quiet --platform win_amd64 --python-version 3.11 --only-binary=:all: \
    --target "$home/python/Lib/site-packages" \
    'bpy==4.5.*' 'numpy<2' colorama hatchling hypothesis==6.112.0 jsonschema==4.17.3 pytest
  touch "$home/.ready"
fi

if [ -d "${BEDROCK_SCHEMAS:-}" ]; then
  BEDROCK_SCHEMAS=$(winepath --windows "$BEDROCK_SCHEMAS")
fi
# A Linux executable of Blender cannot be started from Wine.
unset BLENDER
# Python under Wine needs pipes as its standard streams.
echo | wine "$home/python/python.exe" -P -m pytest -p no:cacheprovider "$@" 2>&1 | cat
