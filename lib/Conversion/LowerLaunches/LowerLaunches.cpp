//===- LowerLaunches.cpp - Launches to calls of the runtime ---------------===//

#include "../Arguments.h"
#include "../Constants.h"
#include "Scratch.h"

#include "Mgb/Codegen/Callees.h"
#include "Mgb/Conversion/MemRefParts.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Kernels.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Runtime/Device.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERLAUNCHESPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

class LaunchLowering {
public:
  LaunchLowering(ModuleOp module, TargetAttr device, StringRef driver)
      : module(module), symbols(module), converter(module.getContext()),
        builder(module.getLoc(), module.getContext()),
        pointerType(LLVM::LLVMPointerType::get(module.getContext())),
        i64(builder.getI64Type()),
        passesShared(llvm::Triple(device.getTriple()).isSPIRV()),
        driver(driver) {}

  LogicalResult lower(func::FuncOp function);
  void emitRuntimeModule();

private:
  LogicalResult lower(gpu::LaunchFuncOp launch);
  LogicalResult lower(gpu::MemsetOp memset);
  void lower(memref::ExtractAlignedPointerAsIndexOp op);

  /// Calls a function of Mgb/Runtime/Device.h.
  FailureOr<Value> call(Operation *user, StringRef name, Type result,
                        ValueRange arguments) {
    return callRuntime(builder, user, name, {driver, "host"}, result, context,
                       arguments, symbols);
  }
  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(builder, i64, value);
  }
  Value toInt64(Value value);
  Value fillSlots(ValueRange values, LLVM::AllocaOp &slots);

  ModuleOp module;
  SymbolTable symbols;
  LLVMTypeConverter converter;
  ImplicitLocOpBuilder builder;
  Type pointerType;
  Type i64;
  bool passesShared;
  std::string driver;
  /// Each kernel's signature, in the order of the runtime's table.
  llvm::MapVector<StringAttr, std::string> kernels;

  /// Of the current function, whose launches all use the same stack.
  Value context;
  LLVM::AllocaOp geometrySlots, argumentSlots;
};

} // namespace

Value LaunchLowering::toInt64(Value value) {
  if (value.getType().isIndex())
    return builder.createOrFold<arith::IndexCastOp>(i64, value);
  return value.getType() == i64
             ? value
             : builder.createOrFold<arith::ExtUIOp>(i64, value);
}

/// Stores each value at the start of a slot of 8 bytes.
Value LaunchLowering::fillSlots(ValueRange values, LLVM::AllocaOp &slots) {
  auto type = LLVM::LLVMArrayType::get(i64, values.size());
  if (!slots) {
    auto function = cast<func::FuncOp>(context.getParentBlock()->getParentOp());
    auto top = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                  &function.front());
    slots = LLVM::AllocaOp::create(top, pointerType, type,
                                   LLVM::ConstantOp::create(top, i64, 1));
  }
  if (cast<LLVM::LLVMArrayType>(slots.getElemType()).getNumElements() <
      values.size())
    slots.setElemType(type);
  for (auto [number, value] : llvm::enumerate(values))
    LLVM::StoreOp::create(builder, value,
                          LLVM::GEPOp::create(builder, pointerType, i64, slots,
                                              LLVM::GEPArg(int32_t(number))));
  return slots;
}

LogicalResult LaunchLowering::lower(gpu::LaunchFuncOp launch) {
  if (launch.getKernelModuleName() != kKernelModuleName ||
      launch.getAsyncToken() || launch.hasClusterSize())
    return launch.emitOpError("must be a plain launch of a kernel in @")
           << kKernelModuleName;

  SmallVector<Value> arguments;
  std::string signature;
  for (Value operand : launch.getKernelOperands()) {
    if (isa<MemRefType>(operand.getType())) {
      arguments.push_back(splitMemRef(builder, converter, operand).data);
      signature += char(MGB_ARGUMENT_POINTER);
      continue;
    }
    Type type = converter.convertType(operand.getType());
    if (!type || !type.isIntOrFloat() || type.getIntOrFloatBitWidth() % 8 != 0)
      return launch.emitOpError("cannot pass ") << operand.getType();
    arguments.push_back(castTo(builder, type, operand));
    signature += std::to_string(type.getIntOrFloatBitWidth() / 8);
  }
  Value shared = launch.getDynamicSharedMemorySize();
  Value sharedBytes = shared ? toInt64(shared) : constant(0);
  if (shared && passesShared) {
    arguments.push_back(sharedBytes);
    signature += char(MGB_ARGUMENT_SHARED);
  }
  auto *entry = kernels.try_emplace(launch.getKernelName(), signature).first;
  Value kernel = constant(entry - kernels.begin());

  // The members of an `MgbLaunch`.
  SmallVector<Value> geometry;
  for (gpu::KernelDim3 sizes :
       {launch.getGridSizeOperandValues(), launch.getBlockSizeOperandValues()})
    geometry.append({toInt64(sizes.x), toInt64(sizes.y), toInt64(sizes.z)});
  bool isCooperative = launch->hasAttr(kCooperativeAttrName);
  if (isCooperative) {
    // Where the limit is 0, one block makes the runtime report that.
    FailureOr<Value> limit = call(launch, "get_cooperative_limit", i64,
                                  {kernel, geometry[3], sharedBytes});
    if (failed(limit))
      return failure();
    geometry[0] = arith::MinSIOp::create(
        builder, geometry[0],
        arith::MaxSIOp::create(builder, *limit, constant(1)));
  }
  geometry.append({sharedBytes, constant(isCooperative ? 1 : 0)});
  LogicalResult result = call(launch, "launch", {},
                              {kernel, fillSlots(geometry, geometrySlots),
                               fillSlots(arguments, argumentSlots)});
  launch.erase();
  return result;
}

LogicalResult LaunchLowering::lower(gpu::MemsetOp memset) {
  auto type = cast<MemRefType>(memset.getDst().getType());
  if (!matchPattern(memset.getValue(), m_Zero()) || !type.hasStaticShape() ||
      !type.getLayout().isIdentity() || memset.getAsyncToken())
    return memset.emitOpError("must zero a dense buffer of a static shape");
  Value data = splitMemRef(builder, converter, memset.getDst()).data;
  LogicalResult result = call(memset, "zero_on_device", {},
                              {data, constant(getStaticBytes(type))});
  memset.erase();
  return result;
}

/// Upstream would look through a `memref.view`, and lose its shift.
void LaunchLowering::lower(memref::ExtractAlignedPointerAsIndexOp op) {
  auto type = dyn_cast<MemRefType>(op.getSource().getType());
  if (!type)
    return;
  MemRefDescriptor descriptor(
      castTo(builder, converter.convertType(type), op.getSource()));
  Value address = LLVM::PtrToIntOp::create(
      builder, i64, descriptor.alignedPtr(builder, op.getLoc()));
  op.replaceAllUsesWith(castTo(builder, op.getType(), address));
  op.erase();
}

/// All memrefs are in the device's memory, which the host cannot touch.
static LogicalResult checkStaysOffDevice(Operation *op) {
  auto isMemRef = llvm::IsaPred<BaseMemRefType>;
  bool touches = (llvm::any_of(op->getOperandTypes(), isMemRef) ||
                  llvm::any_of(op->getResultTypes(), isMemRef)) &&
                 !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
                 !isMemoryEffectFree(op) && !isa<mgb::CallOp>(op);
  if (!touches && !isa<memref::GetGlobalOp>(op))
    return success();
  return op->emitOpError(
      "would use an array on the host, but with a GPU target all arrays are "
      "arguments, results or temporaries of known shape on the device");
}

LogicalResult LaunchLowering::lower(func::FuncOp function) {
  if (failed(moveScratchToWorkspace(function, symbols)))
    return failure();
  geometrySlots = argumentSlots = {};
  auto visit = [&](Operation *op) -> WalkResult {
    builder.setLoc(op->getLoc());
    builder.setInsertionPoint(op);
    if (auto address = dyn_cast<memref::ExtractAlignedPointerAsIndexOp>(op)) {
      lower(address);
      return WalkResult::advance();
    }
    if (!isa<gpu::LaunchFuncOp, gpu::MemsetOp>(op))
      return checkStaysOffDevice(op);
    if (!function->hasAttr(kShapesAttrName))
      return op->emitOpError(
          "must be in a public function: inline calls, and "
          "run mgb-plan-workspace before fusions are lowered");
    context = getOrAppendContext(function);
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    return launch ? lower(launch) : lower(cast<gpu::MemsetOp>(op));
  };
  return failure(function.getBody().walk(visit).wasInterrupted());
}

/// Export fills in the image.
void LaunchLowering::emitRuntimeModule() {
  auto buildKernels = [&](ConstantBuilder &c) {
    return c.table(llvm::map_to_vector(kernels, [&](const auto &kernel) {
      return c.structure({c.string(kernel.first), c.string(kernel.second)});
    }));
  };
  LLVM::GlobalOp table =
      emitGlobal(module.getLoc(), "mgb.signatures", LLVM::Linkage::Private,
                 symbols, buildKernels);
  auto buildModule = [&](ConstantBuilder &c) {
    return c.structure({c.string(driver), /*image=*/c.null(),
                        /*imageBytes=*/c.integer<uint64_t>(0), c.address(table),
                        c.integer<uint64_t>(kernels.size()),
                        /*loaded=*/c.null()});
  };
  emitGlobal(module.getLoc(), kRuntimeModuleName, LLVM::Linkage::Private,
             symbols, buildModule)
      .setConstant(false);
}

namespace {
struct LowerLaunches : mgb::impl::LowerLaunchesPassBase<LowerLaunches> {
  using Base::Base;

  void runOnOperation() final {
    ModuleOp module = getOperation();
    if (module.lookupSymbol<LLVM::GlobalOp>(kRuntimeModuleName))
      return markAllAnalysesPreserved();
    for (StringRef name : {"mgbLaunch", "mgbGetCooperativeLimit",
                           "mgbZeroOnDevice", kRuntimeModuleName.data()}) {
      if (Operation *existing = module.lookupSymbol(name)) {
        existing->emitOpError("has a name that the runtime reserves");
        return signalPassFailure();
      }
    }
    TargetAttr device = getOrSetDevice(module);
    LaunchLowering lowering(module, device,
                            getBackends(device, driver).front());
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (failed(lowering.lower(function)))
        return signalPassFailure();
    }
    lowering.emitRuntimeModule();
  }
};
} // namespace
