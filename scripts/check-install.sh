#!/usr/bin/env bash
# Installs mgb as a user would, in a fresh environment outside the checkout, and
# runs the README's example there.
#
#   wheel  the wheel in dist/; also beside JAX, Numba and PyTorch (several GB)
#   git    the last commit, which pip builds with the default compiler
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export MGB_CACHE_DIR=

fail() {
  echo "error: $1" >&2
  exit 1
}

install_and_run() {
  python3 -m venv env
  env/bin/pip install --quiet "$1"
  cp "$root/examples/quickstart.py" .
  PATH= env/bin/python quickstart.py
}

check_self_contained() {
  local module exports outside
  (($(stat --format=%s "$1") < 50000000)) || fail "the wheel is over 50 MB"
  module=$(echo env/lib/python*/site-packages/mgb/_core*.so)
  exports=$(nm --dynamic --defined-only --just-symbols "$module")
  [[ $exports == PyInit__core ]] || fail "the module exports $exports"
  outside=$(ldd "$module" | awk '/=>/ && !/mgb\.libs/ { print $1 }' |
    grep -Ev '^lib(c|dl|gcc_s|m|pthread|stdc\+\+|z)\.so' || true)
  [[ -z $outside ]] || fail "the module needs $outside"
}

# Each peer runs its own compiler in the process, before or after ours.
check_beside_peers() {
  local peers=$root/build-peers
  local ours='import runpy; runpy.run_path("quickstart.py", run_name="__main__")'
  local theirs=(
    'import jax; assert jax.jit(lambda x: x * 2)(3) == 6'
    'import numba; assert numba.njit(lambda x: x * 2)(3) == 6'
    'import torch, torch._inductor; assert torch.ones(99).exp().sum() > 99'
  )
  [[ -d $peers ]] || python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet jax numba torch
  "$peers/bin/pip" install --quiet --no-deps --target site "$1"
  for peer in "${theirs[@]}"; do
    echo "Beside: $peer"
    PYTHONPATH=site "$peers/bin/python" -c "$peer; $ours" >/dev/null
    PYTHONPATH=site "$peers/bin/python" -c "$ours; $peer; $ours" >/dev/null
  done
}

for part; do
  rm -rf env
  case $part in
  wheel)
    wheel=$(ls -t "$root"/dist/mgb-*.whl | head -n 1)
    install_and_run "$wheel"
    check_self_contained "$wheel"
    check_beside_peers "$wheel"
    ;;
  git) install_and_run "git+file://$root" ;;
  *) fail "unknown part '$part'; expected wheel or git" ;;
  esac
  echo "Passed: $part"
done
