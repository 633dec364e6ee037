#!/usr/bin/env bash
# Builds build/aarch64/runner, in which `make test-aarch64` runs kernels under QEMU.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$PWD/build/aarch64
libraries=$folder/usr/lib/aarch64-linux-gnu

# Debian's arm64 SLEEF, unpacked here so that the system needs no second architecture.
if [[ ! -d $libraries ]]; then
  mkdir -p "$folder"/apt/lists/partial
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State::Lists="$folder"/apt/lists -o Dir::State::Status=/dev/null
    -o Dir::Cache="$folder"/apt -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  (cd "$folder"/apt && "${apt[@]}" download libsleef3)
  dpkg-deb --extract "$folder"/apt/libsleef3_*.deb "$folder"
fi

# Kernels find the runtime and SLEEF in the runner. Headers suit any architecture.
clang++-22 --target=aarch64-linux-gnu -std=c++20 -O1 -fuse-ld=lld -rdynamic \
  -Iinclude -idirafter /usr/include lib/Runtime/{,Drivers/}*.cpp test/python/on_demand/Runner.cpp \
  -Wl,--no-as-needed,-rpath,"$libraries" "$libraries"/libsleef.so.3 \
  -o "$folder"/runner
