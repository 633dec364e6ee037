//===- KernelsToLLVM.cpp - GPU kernels to the LLVM dialect ----------------===//
//
// Upstream has one conversion for each architecture, and each passes a dynamic
// memref as a whole descriptor. Kernels use few ops, so one serves all here.
//
//===----------------------------------------------------------------------===//

#include "DeviceBuiltins.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Kernels.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Rewrites.h"
#include "SpirvTypes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_KERNELSTOLLVMPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// The values that replace an op, or failure if it is not of a form that mgb
/// emits.
using Replacement = FailureOr<SmallVector<Value, 2>>;

template <typename OpT>
using Lowering = std::function<Replacement(OpT, typename OpT::Adaptor,
                                           ImplicitLocOpBuilder &)>;

template <typename OpT>
struct LoweringPattern : OpConversionPattern<OpT> {
  LoweringPattern(const TypeConverter &converter, MLIRContext *context,
                  Lowering<OpT> lower)
      : OpConversionPattern<OpT>(converter, context, /*benefit=*/2),
        lower(std::move(lower)) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const final {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    Replacement values = lower(op, adaptor, builder);
    if (failed(values))
      return rewriter.notifyMatchFailure(op, "mgb emits no such form");
    rewriter.replaceOp(op, *values);
    return success();
  }

  Lowering<OpT> lower;
};

class KernelLowering {
public:
  KernelLowering(TargetAttr device, ModuleOp kernels);

  void convertSignature(gpu::GPUFuncOp kernel);
  LogicalResult convertBodies();

private:
  template <typename OpT>
  void add(Lowering<OpT> lower) {
    patterns.add<LoweringPattern<OpT>>(converter, context, std::move(lower));
  }
  template <typename OpT>
  void addCoordinate(Value (DeviceBuiltins::*get)(ImplicitLocOpBuilder &));
  void addThreadPatterns();
  void addMemoryPatterns();
  Value getAddress(ImplicitLocOpBuilder &b, Value memref, Value base,
                   ValueRange indices);
  Value getSharedMemory(ImplicitLocOpBuilder &b, Operation *user);

  ModuleOp kernels;
  MLIRContext *context;
  bool isSpirv;
  std::unique_ptr<DeviceBuiltins> builtins;
  LLVMTypeConverter converter;
  RewritePatternSet patterns;
  LLVM::GlobalOp sharedMemory;
};

} // namespace

static Replacement replaceBy(ValueRange values) {
  return SmallVector<Value, 2>(values);
}

/// Every access is aligned to its size.
static unsigned getAlignment(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth() / 8 *
         (vector ? vector.getNumElements() : 1);
}

KernelLowering::KernelLowering(TargetAttr device, ModuleOp kernels)
    : kernels(kernels), context(kernels.getContext()),
      isSpirv(llvm::Triple(device.getTriple()).isSPIRV()),
      builtins(DeviceBuiltins::create(device, kernels)), converter(context),
      patterns(context) {
  converter.addConversion([&](MemRefType type) -> Type {
    if (type.getRank() != 1 || !type.getLayout().isIdentity())
      return {};
    bool isShared = gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
    return LLVM::LLVMPointerType::get(context, isShared ? kSharedAddressSpace
                                                        : kGlobalAddressSpace);
  });
  if (isSpirv)
    fitTypesToSpirv(kernels);
}

void KernelLowering::convertSignature(gpu::GPUFuncOp kernel) {
  Block &entry = kernel.getBody().front();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &entry);
  for (BlockArgument argument : entry.getArguments()) {
    Type type = argument.getType();
    Type converted = converter.convertType(type);
    if (!converted || converted == type)
      continue;
    argument.setType(converted);
    auto cast = UnrealizedConversionCastOp::create(builder, type, argument);
    argument.replaceAllUsesExcept(cast.getResult(0), cast);
  }
  if (isSpirv && kernel
                     .walk([](gpu::DynamicSharedMemoryOp) {
                       return WalkResult::interrupt();
                     })
                     .wasInterrupted())
    entry.addArgument(LLVM::LLVMPointerType::get(context, kSharedAddressSpace),
                      kernel.getLoc());

  builder.setInsertionPoint(kernel);
  auto function = LLVM::LLVMFuncOp::create(
      builder, kernel.getName(),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context),
                                  llvm::to_vector(entry.getArgumentTypes())));
  function.getBody().takeBody(kernel.getBody());
  function.setNoUnwind(true);
  function.setConvergent(true);
  builtins->markKernel(
      function,
      kernel->getAttrOfType<IntegerAttr>(kMaxThreadsAttrName).getInt());
  kernel.erase();
}

template <typename OpT>
void KernelLowering::addCoordinate(
    Value (DeviceBuiltins::*get)(ImplicitLocOpBuilder &)) {
  add<OpT>([this, get](OpT op, auto, ImplicitLocOpBuilder &b) -> Replacement {
    if (op.getDimension() != gpu::Dimension::x)
      return failure();
    Value value = std::invoke(get, builtins, b);
    if (value.getType() != b.getI64Type())
      value = LLVM::ZExtOp::create(b, b.getI64Type(), value);
    return replaceBy(value);
  });
}

void KernelLowering::addThreadPatterns() {
  addCoordinate<gpu::ThreadIdOp>(&DeviceBuiltins::getThreadId);
  addCoordinate<gpu::BlockIdOp>(&DeviceBuiltins::getBlockId);
  addCoordinate<gpu::GridDimOp>(&DeviceBuiltins::getGridSize);
  add<gpu::ReturnOp>([](auto, auto, ImplicitLocOpBuilder &b) {
    LLVM::ReturnOp::create(b, ValueRange());
    return replaceBy({});
  });
  add<gpu::BarrierOp>([this](auto, auto, ImplicitLocOpBuilder &b) {
    builtins->emitBarrier(b);
    return replaceBy({});
  });
  add<gpu::ShuffleOp>([this](gpu::ShuffleOp op, gpu::ShuffleOp::Adaptor in,
                             ImplicitLocOpBuilder &b) -> Replacement {
    if (op.getMode() != gpu::ShuffleMode::XOR ||
        !op.getValue().getType().isInteger(32) || !op.getValid().use_empty())
      return failure();
    return replaceBy(
        {builtins->shuffleXor(b, in.getValue(), in.getOffset()), Value()});
  });
}

Value KernelLowering::getAddress(ImplicitLocOpBuilder &b, Value memref,
                                 Value base, ValueRange indices) {
  return LLVM::GEPOp::create(
      b, base.getType(), converter.convertType(getElementTypeOrSelf(memref)),
      base, indices);
}

/// In SPIR-V it is a kernel's last argument, and elsewhere an unsized global.
Value KernelLowering::getSharedMemory(ImplicitLocOpBuilder &b,
                                      Operation *user) {
  if (isSpirv)
    return user->getParentOfType<LLVM::LLVMFuncOp>().getArguments().back();
  if (!sharedMemory) {
    auto top =
        ImplicitLocOpBuilder::atBlockBegin(kernels.getLoc(), kernels.getBody());
    sharedMemory = LLVM::GlobalOp::create(
        top, LLVM::LLVMArrayType::get(b.getI8Type(), 0), /*isConstant=*/false,
        LLVM::Linkage::External, "mgb_shared", Attribute(), /*alignment=*/16,
        kSharedAddressSpace);
  }
  return LLVM::AddressOfOp::create(b, sharedMemory);
}

void KernelLowering::addMemoryPatterns() {
  // These read the operands by position, which memref and vector ops share.
  auto load = [this](auto op, auto in, ImplicitLocOpBuilder &b) {
    Type type = converter.convertType(op.getType());
    Value address =
        getAddress(b, op->getOperand(0), in.getOperands()[0], in.getIndices());
    return replaceBy(
        {LLVM::LoadOp::create(b, type, address, getAlignment(type))});
  };
  auto store = [this](auto op, auto in, ImplicitLocOpBuilder &b) {
    Value value = in.getOperands()[0];
    Value address =
        getAddress(b, op->getOperand(1), in.getOperands()[1], in.getIndices());
    LLVM::StoreOp::create(b, value, address, getAlignment(value.getType()));
    return replaceBy({});
  };
  add<memref::LoadOp>(load);
  add<vector::LoadOp>(load);
  add<memref::StoreOp>(store);
  add<vector::StoreOp>(store);

  add<gpu::DynamicSharedMemoryOp>(
      [this](auto op, auto, ImplicitLocOpBuilder &b) {
        return replaceBy(getSharedMemory(b, op));
      });
  add<memref::ViewOp>([this](memref::ViewOp op, memref::ViewOp::Adaptor in,
                             ImplicitLocOpBuilder &b) {
    return replaceBy(
        getAddress(b, op.getSource(), in.getSource(), in.getByteShift()));
  });

  // Adding 0 is how a grid barrier polls, and a load does that more cheaply.
  add<memref::AtomicRMWOp>([this](memref::AtomicRMWOp op,
                                  memref::AtomicRMWOp::Adaptor in,
                                  ImplicitLocOpBuilder &b) -> Replacement {
    if (op.getKind() != arith::AtomicRMWKind::addi)
      return failure();
    Value address =
        getAddress(b, op.getMemref(), in.getMemref(), in.getIndices());
    StringRef scope = builtins->getGridScope();
    if (!isSpirv && matchPattern(op.getValue(), m_Zero()))
      return replaceBy({LLVM::LoadOp::create(
          b, op.getType(), address, getAlignment(op.getType()),
          /*isVolatile=*/false, /*isNonTemporal=*/false, /*isInvariant=*/false,
          /*isInvariantGroup=*/false, LLVM::AtomicOrdering::acquire, scope)});
    // NVPTX drops the ordering of an atomic operation, but not a fence.
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::acq_rel, scope);
    return replaceBy({LLVM::AtomicRMWOp::create(
        b, LLVM::AtomicBinOp::add, address, in.getValue(),
        LLVM::AtomicOrdering::acquire, scope)});
  });
}

LogicalResult KernelLowering::convertBodies() {
  addThreadPatterns();
  addMemoryPatterns();
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp>();
  if (failed(applyFullConversion(kernels, target, std::move(patterns))))
    return failure();
  return removeCasts(kernels, "a GPU kernel");
}

namespace {
struct KernelsToLLVM : mgb::impl::KernelsToLLVMPassBase<KernelsToLLVM> {
  void runOnOperation() final {
    ModuleOp module = getOperation();
    auto source = module.lookupSymbol<gpu::GPUModuleOp>(kKernelModuleName);
    if (!source)
      return markAllAnalysesPreserved();
    if (!SymbolTable::symbolKnownUseEmpty(source, module)) {
      source.emitOpError("is still launched: run --mgb-lower-launches first");
      return signalPassFailure();
    }
    for (auto kernel : source.getOps<gpu::GPUFuncOp>()) {
      if (!kernel->getAttrOfType<IntegerAttr>(kMaxThreadsAttrName)) {
        kernel.emitOpError("requires '") << kMaxThreadsAttrName << "'";
        return signalPassFailure();
      }
    }

    OpBuilder builder(source);
    auto kernels = ModuleOp::create(builder, source.getLoc(), source.getName());
    kernels.getBodyRegion().takeBody(source.getBodyRegion());
    source.erase();
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    TargetAttr device = getOrSetDevice(module);
    kernels->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                     builder.getStringAttr(device.getTriple()));

    KernelLowering lowering(device, kernels);
    for (auto kernel :
         llvm::make_early_inc_range(kernels.getOps<gpu::GPUFuncOp>()))
      lowering.convertSignature(kernel);
    if (failed(lowering.convertBodies()))
      signalPassFailure();
  }
};
} // namespace
