#!/usr/bin/env bash
# Builds a self-contained wheel into dist/, on Debian 12, for the given Python or
# else python3. MLIR and LLVM are linked in, and auditwheel copies in the
# libraries that are shared only.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${1:-python3}
tag=$("$python" -c 'import sys; print("cp%d%d" % sys.version_info[:2])')
work=$PWD/build-wheel-$tag

"$python" -m venv "$work/venv"
export PATH=$work/venv/bin:$PATH
pip install --quiet 'pip>=25.1' # The first to read dependency groups.
pip install --quiet --group build --group wheel

mkdir -p "$work/licenses"
for package in libdlpack-dev libllvm22 libmlir-22 libsleef3 libzstd1 \
  opencl-c-headers; do
  cp "/usr/share/doc/$package/copyright" "$work/licenses/$package"
done
cp "$work"/venv/lib/python*/site-packages/nanobind-*.dist-info/licenses/LICENSE \
  "$work/licenses/nanobind"

rm -rf "$work/unrepaired"
pip wheel . --verbose --no-deps --no-build-isolation --wheel-dir "$work/unrepaired" \
  --config-settings build-dir="$work" \
  --config-settings cmake.args=--preset=default \
  --config-settings cmake.define.Python_EXECUTABLE="$work/venv/bin/python" \
  --config-settings cmake.define.MGB_WHEEL_LICENSES="$work/licenses"
rm -f dist/mgb-*-"$tag"-*.whl
auditwheel repair --wheel-dir dist "$work"/unrepaired/*.whl
