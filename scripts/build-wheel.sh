#!/usr/bin/env bash
# Builds a self-contained wheel into dist/, on Debian 12. MLIR and LLVM are
# linked in, and auditwheel copies in the libraries that are shared only.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/.venv/bin:$PATH
work=$PWD/build-wheel

mkdir -p "$work/licenses"
for package in libdlpack-dev libllvm22 libmlir-22 libpthreadpool0 libsleef3 libzstd1; do
  cp "/usr/share/doc/$package/copyright" "$work/licenses/$package"
done
cp .venv/lib/python*/site-packages/nanobind-*.dist-info/licenses/LICENSE \
  "$work/licenses/nanobind"

rm -rf "$work/unrepaired"
pip wheel . --verbose --no-deps --no-build-isolation --wheel-dir "$work/unrepaired" \
  --config-settings build-dir="$work/cmake" \
  --config-settings cmake.args=--preset=default \
  --config-settings cmake.define.MGB_WHEEL_LICENSES="$work/licenses"
rm -f dist/mgb-*.whl
auditwheel repair --wheel-dir dist "$work"/unrepaired/*.whl
