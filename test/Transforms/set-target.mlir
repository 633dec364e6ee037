// RUN: mgb-opt %s --mgb-set-target=target=x86-64-v3 --mgb-set-target | FileCheck %s --check-prefix=AVX2
// RUN: mgb-opt %s --mgb-set-target=target=aarch64 | FileCheck %s --check-prefix=NEON
// RUN: not mgb-opt %s --mgb-set-target=target=z80 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: mgb-opt %s --mgb-set-target --mgb-drop-target | FileCheck %s --check-prefix=NONE

// NONE: module {
// AVX2: cpu = "x86-64-v3", features = "{{.*}}+avx2{{.*}}", vector_bits = 256
// NEON: triple = "aarch64-unknown-linux-gnu"{{.*}}vector_bits = 128
// UNKNOWN: error: unknown target 'z80': expected native, aarch64, an x86-64
module {}
