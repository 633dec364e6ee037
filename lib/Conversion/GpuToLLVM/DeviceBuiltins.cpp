//===- DeviceBuiltins.cpp - What differs between GPUs in LLVM -------------===//

#include "DeviceBuiltins.h"

#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::mgb;

static Value getInt32(ImplicitLocOpBuilder &builder, int64_t value) {
  return LLVM::ConstantOp::create(builder, builder.getI32Type(), value);
}

/// A null `type` is for no result.
static Value callIntrinsic(ImplicitLocOpBuilder &builder, Type type,
                           StringRef name, ValueRange arguments = {}) {
  StringAttr attr = builder.getStringAttr(name);
  if (type)
    return LLVM::CallIntrinsicOp::create(builder, type, attr, arguments)
        .getResult(0);
  LLVM::CallIntrinsicOp::create(builder, attr, arguments);
  return {};
}

static void setLLVMAttribute(LLVM::LLVMFuncOp function, StringRef name,
                             const Twine &value) {
  Builder builder(function.getContext());
  function.setPassthroughAttr(
      builder.getArrayAttr(builder.getStrArrayAttr({name, value.str()})));
}

namespace {

struct Nvptx : DeviceBuiltins {
  Nvptx(TargetAttr device, ModuleOp kernels)
      : DeviceBuiltins(device, kernels) {}

  void markKernel(LLVM::LLVMFuncOp kernel, unsigned maxThreads) final {
    kernel.setCConv(LLVM::CConv::PTX_Kernel);
    setLLVMAttribute(kernel, "nvvm.maxntid", Twine(maxThreads));
  }
  Value getThreadId(ImplicitLocOpBuilder &b) final {
    return callIntrinsic(b, b.getI32Type(), "llvm.nvvm.read.ptx.sreg.tid.x");
  }
  Value getBlockId(ImplicitLocOpBuilder &b) final {
    return callIntrinsic(b, b.getI32Type(), "llvm.nvvm.read.ptx.sreg.ctaid.x");
  }
  Value getGridSize(ImplicitLocOpBuilder &b) final {
    return callIntrinsic(b, b.getI32Type(), "llvm.nvvm.read.ptx.sreg.nctaid.x");
  }
  void emitBarrier(ImplicitLocOpBuilder &b) final {
    callIntrinsic(b, {}, "llvm.nvvm.barrier.cta.sync.aligned.all",
                  getInt32(b, 0));
  }
  Value shuffleXor(ImplicitLocOpBuilder &b, Value value, Value mask) final {
    Value allLanes = getInt32(b, -1);
    Value lastLane = getInt32(b, device.getWarpSize() - 1);
    return callIntrinsic(b, b.getI32Type(), "llvm.nvvm.shfl.sync.bfly.i32",
                         {allLanes, value, mask, lastLane});
  }
};

struct Amdgpu : DeviceBuiltins {
  Amdgpu(TargetAttr device, ModuleOp kernels)
      : DeviceBuiltins(device, kernels) {}

  void markKernel(LLVM::LLVMFuncOp kernel, unsigned maxThreads) final {
    kernel.setCConv(LLVM::CConv::AMDGPU_KERNEL);
    setLLVMAttribute(kernel, "amdgpu-flat-work-group-size",
                     "1," + Twine(maxThreads));
  }
  Value getThreadId(ImplicitLocOpBuilder &b) final {
    return callIntrinsic(b, b.getI32Type(), "llvm.amdgcn.workitem.id.x");
  }
  Value getBlockId(ImplicitLocOpBuilder &b) final {
    return callIntrinsic(b, b.getI32Type(), "llvm.amdgcn.workgroup.id.x");
  }
  /// From version 5 of code objects, this is the first implicit argument.
  Value getGridSize(ImplicitLocOpBuilder &b) final {
    constexpr unsigned kConstantAddressSpace = 4;
    Value arguments = callIntrinsic(
        b, LLVM::LLVMPointerType::get(b.getContext(), kConstantAddressSpace),
        "llvm.amdgcn.implicitarg.ptr");
    return LLVM::LoadOp::create(b, b.getI32Type(), arguments);
  }
  void emitBarrier(ImplicitLocOpBuilder &b) final {
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::release, "workgroup");
    callIntrinsic(b, {}, "llvm.amdgcn.s.barrier");
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acquire, "workgroup");
  }
  /// The instruction takes a lane as the byte address of its value.
  Value shuffleXor(ImplicitLocOpBuilder &b, Value value, Value mask) final {
    Value thread = getThreadId(b);
    Value lane =
        LLVM::AndOp::create(b, thread, getInt32(b, device.getWarpSize() - 1));
    Value source = LLVM::XOrOp::create(b, lane, mask);
    Value address = LLVM::MulOp::create(b, source, getInt32(b, 4));
    return callIntrinsic(b, b.getI32Type(), "llvm.amdgcn.ds.bpermute",
                         {address, value});
  }
  StringRef getGridScope() const final { return "agent"; }
};

/// LLVM's backend knows OpenCL C's built-in functions by their mangled names.
struct Spirv : DeviceBuiltins {
  Spirv(TargetAttr device, ModuleOp kernels)
      : DeviceBuiltins(device, kernels) {}

  void markKernel(LLVM::LLVMFuncOp kernel, unsigned) final {
    kernel.setCConv(LLVM::CConv::SPIR_KERNEL);
    kernel.setIntelReqdSubGroupSize(device.getWarpSize());
  }
  Value getThreadId(ImplicitLocOpBuilder &b) final {
    return call(b, b.getI64Type(), "_Z12get_local_idj", getInt32(b, 0));
  }
  Value getBlockId(ImplicitLocOpBuilder &b) final {
    return call(b, b.getI64Type(), "_Z12get_group_idj", getInt32(b, 0));
  }
  Value getGridSize(ImplicitLocOpBuilder &b) final {
    return call(b, b.getI64Type(), "_Z14get_num_groupsj", getInt32(b, 0));
  }
  void emitBarrier(ImplicitLocOpBuilder &b) final {
    constexpr int64_t kLocalAndGlobalFences = 3;
    call(b, LLVM::LLVMVoidType::get(b.getContext()), "_Z7barrierj",
         getInt32(b, kLocalAndGlobalFences));
  }
  Value shuffleXor(ImplicitLocOpBuilder &b, Value value, Value mask) final {
    return call(b, b.getI32Type(), "_Z21sub_group_shuffle_xorjj",
                {value, mask});
  }

private:
  Value call(ImplicitLocOpBuilder &b, Type type, StringRef name,
             ValueRange arguments) {
    LLVM::LLVMFuncOp &function = functions[name];
    if (!function) {
      auto top = ImplicitLocOpBuilder::atBlockBegin(kernels.getLoc(),
                                                    kernels.getBody());
      function = LLVM::LLVMFuncOp::create(
          top, name,
          LLVM::LLVMFunctionType::get(type,
                                      llvm::to_vector(arguments.getTypes())));
      function.setConvergent(true);
    }
    return LLVM::CallOp::create(b, function, arguments).getResult();
  }

  llvm::StringMap<LLVM::LLVMFuncOp> functions;
};

} // namespace

std::unique_ptr<DeviceBuiltins> DeviceBuiltins::create(TargetAttr device,
                                                       ModuleOp kernels) {
  llvm::Triple triple(device.getTriple());
  if (triple.isNVPTX())
    return std::make_unique<Nvptx>(device, kernels);
  if (triple.isAMDGCN())
    return std::make_unique<Amdgpu>(device, kernels);
  return std::make_unique<Spirv>(device, kernels);
}
