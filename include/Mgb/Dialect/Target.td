//===- Target.td - The machine that code is made for -------*- tablegen -*-===//

#ifndef MGB_DIALECT_TARGET_TD
#define MGB_DIALECT_TARGET_TD

include "Mgb/Dialect/Dialect.td"
include "mlir/IR/AttrTypeBase.td"

def Mgb_TargetAttr : AttrDef<Mgb_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "The machine that a module is compiled for";
  let description = [{
    Stands on a module as `mgb.target`. The first three fields are LLVM's.
    `vector_bits` is the register width that schedules use, and `cache_bytes`
    the size of the largest cache that a core has to itself. A module without a
    target is compiled for the host.

    A GPU stands beside it as `mgb.device`, and has a `warp_size`. There
    `vector_bits` is the widest access, and `cache_bytes` the shared memory of
    a block. `max_threads` limits a block, and `grid_barrier` says whether the
    device has a cooperative launch.

    ```mlir
    module attributes {mgb.target = #mgb.target<
        triple = "x86_64-unknown-linux-gnu", cpu = "x86-64-v3",
        features = "+avx2,+fma", vector_bits = 256, cache_bytes = 262144>,
      mgb.device = #mgb.target<
        triple = "nvptx64-nvidia-cuda", cpu = "sm_90", features = "",
        vector_bits = 128, cache_bytes = 49152, warp_size = 32,
        max_threads = 1024, grid_barrier = true>} {}
    ```
  }];

  let parameters = (ins
    StringRefParameter<>:$triple,
    StringRefParameter<>:$cpu,
    StringRefParameter<>:$features,
    "unsigned":$vector_bits,
    "unsigned":$cache_bytes,
    DefaultValuedParameter<"unsigned", "0">:$warp_size,
    DefaultValuedParameter<"unsigned", "0">:$max_threads,
    DefaultValuedParameter<"bool", "false">:$grid_barrier);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;

  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kAttrName = "mgb.target";
    static constexpr ::llvm::StringLiteral kDeviceAttrName = "mgb.device";

    bool isGpu() const { return getWarpSize() != 0; }

    /// Whether the target has the LLVM feature `name`, such as "avx512f".
    bool hasFeature(::llvm::StringRef name) const;
  }];
}

#endif // MGB_DIALECT_TARGET_TD
