#!/usr/bin/env bash
# Installs what is missing for the named parts, on Debian 12:
#
#   build   the compiler, build tools and libraries; MLIR too, unless MLIR_DIR
#           points at one
#   lint    clang-format, clang-tidy and the headers for its plug-in
#   python  .venv, with the "dev" dependency group of pyproject.toml
#   devices what tests need in place of a GPU or another CPU: HIP's headers, QEMU
#           and, if micromamba is at hand, conda-forge's PoCL
#   aarch64 QEMU, and the C++ libraries to link for it
#   sanitizers
#           clang's run-time libraries for them, and libFuzzer
#   frameworks
#           .venv-frameworks, with PyTorch, JAX and the benchmarks' other peers
set -euo pipefail
cd "$(dirname "$0")/.."

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Debian 12 has LLVM 22 only in its security archive, which debootstrap leaves out.
update_apt() {
  local list=/etc/apt/sources.list.d/bookworm-security.list
  as_root apt-get update -qq
  if grep -qx VERSION_CODENAME=bookworm /etc/os-release && ! apt-cache show clang-22 &>/dev/null; then
    echo "Adding Debian's security archive, which has LLVM 22, as $list"
    as_root tee "$list" <<<'deb http://deb.debian.org/debian-security bookworm-security main'
    as_root apt-get update -qq
  fi
}

install_packages() {
  local missing=() package
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing with apt: ${missing[*]}"
  update_apt
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

set_up_build() {
  local packages=(
    ccache clang-22 cmake lld-22 ninja-build
    libdlpack-dev libgmock-dev libgtest-dev libsleef-dev
    libopenblas0-pthread opencl-c-headers
    gcc # The tests compile generated C with it too.
  )
  [[ -n ${MLIR_DIR:-} ]] || packages+=(
    libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools
    libzstd-dev zlib1g-dev
  )
  install_packages "${packages[@]}"
}

set_up_lint() {
  install_packages clang-format-22 clang-tidy-22 libclang-22-dev llvm-22-dev
}

install_group() {
  local venv=$1 group=$2
  local stamp=$venv/pyproject.toml
  cmp -s pyproject.toml "$stamp" && return 0

  install_packages python3-dev python3-venv
  echo "Installing with pip, into $venv: the $group group of pyproject.toml"
  python3 -m venv "$venv"
  "$venv"/bin/pip install --quiet 'pip>=25.1' # The first to read dependency groups.
  "$venv"/bin/pip install --group "$group" --progress-bar off | tail -n 1
  cp pyproject.toml "$stamp"
}

set_up_python() {
  install_group .venv dev
}

# Debian's own PoCL takes no SPIR-V.
install_pocl() {
  local prefix=$PWD/.venv/opt/pocl version=7.1
  compgen -G "$prefix/conda-meta/pocl-cpu-$version-*" >/dev/null && return 0

  if ! command -v micromamba >/dev/null; then
    echo "warning: micromamba is missing, so PoCL is not installed and no GPU kernel can run" >&2
    return 0
  fi
  echo "Installing with micromamba, into $prefix: PoCL $version"
  micromamba create --yes --quiet --prefix "$prefix" \
    --override-channels --channel conda-forge "pocl-cpu=$version"
}

set_up_devices() {
  install_packages libamdhip64-dev ocl-icd-libopencl1 qemu-user rocm-device-libs spirv-tools
  install_pocl
}

set_up_aarch64() {
  install_packages qemu-user libstdc++-12-dev-arm64-cross
}

set_up_sanitizers() {
  install_packages libclang-rt-22-dev
}

set_up_frameworks() {
  install_packages g++ # Inductor compiles with it.
  install_group .venv-frameworks frameworks
}

for part; do
  case $part in
  build | lint | python | devices | aarch64 | sanitizers | frameworks) "set_up_$part" ;;
  *)
    echo "error: unknown part '$part'; expected build, lint, python, devices, aarch64, sanitizers or frameworks" >&2
    exit 2
    ;;
  esac
done
