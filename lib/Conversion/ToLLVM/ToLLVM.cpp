//===- ToLLVM.cpp - Upstream dialects to the LLVM dialect -----------------===//

#include "../Constants.h"
#include "BFloatMoves.h"
#include "MaskedMoves.h"
#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Runtime/Runtime.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERTOLLVMPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// What a mixed module has of linalg becomes plain loops.
static void expandLinalg(ModuleOp module) {
  module.walk([](linalg::LinalgOp op) {
    IRRewriter rewriter(op);
    if (op.hasPureBufferSemantics() &&
        succeeded(linalg::linalgOpToLoops(rewriter, op)))
      rewriter.eraseOp(op);
  });
}

/// Rewrites the ops that have no direct counterpart into those that do.
static LogicalResult expand(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateAffineToStdConversionPatterns(patterns);
  memref::populateExpandStridedMetadataPatterns(patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::Shuffle16x16);
  // Merging constants would erase their locations.
  return applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig()
          .enableConstantCSE(false)
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

/// Upstream's pattern for a parallel loop fails if it has to convert types too.
static void serializeLoops(ModuleOp module) {
  module.walk([](scf::ParallelOp loop) {
    IRRewriter rewriter(loop);
    if (loop.getNumResults() == 0)
      (void)scf::parallelForToNestedFors(rewriter, loop);
  });
}

static LogicalResult convert(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  cf::populateAssertToLLVMConversionPattern(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp>();
  if (failed(applyFullConversion(module, target, std::move(patterns))))
    return failure();
  return removeCasts(module, "LLVM");
}

/// Upstream marks a memref's address arithmetic as never wrapping when read as
/// unsigned, which makes the address poison if a stride is negative.
static void allowNegativeStrides(ModuleOp module) {
  module.walk([](Operation *op) {
    if (auto address = dyn_cast<LLVM::GEPOp>(op))
      address.setNoWrapFlags(
          bitEnumClear(address.getNoWrapFlags(), LLVM::GEPNoWrapFlags::nuw));
    else if (auto math = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op))
      math.setOverflowFlags(bitEnumClear(math.getOverflowFlags(),
                                         LLVM::IntegerOverflowFlags::nuw));
  });
}

static LogicalResult returnIfNull(LLVM::CallOp malloc, Value context,
                                  SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(malloc.getLoc(), malloc);
  Type pointer = context.getType(), i32 = builder.getI32Type();
  Value bytes = malloc.getArgOperands().front();
  FailureOr<LLVM::LLVMFuncOp> fail =
      LLVM::lookupOrCreateFn(builder, symbols.getOp(), "mgbFail",
                             {pointer, i32, pointer, bytes.getType()},
                             LLVM::LLVMVoidType::get(builder.getContext()));
  if (failed(fail))
    return failure();

  Block *before = malloc->getBlock();
  Block *after = before->splitBlock(malloc->getNextNode());
  Block *exit = builder.createBlock(after);
  Value code =
      LLVM::ConstantOp::create(builder, i32, int64_t(MGB_OUT_OF_MEMORY));
  LLVM::CallOp::create(
      builder, *fail,
      ValueRange{context, code,
                 emitString(builder, kAllocationFailure, symbols), bytes});
  LLVM::ReturnOp::create(builder, ValueRange());
  builder.setInsertionPointToEnd(before);
  Value isNull =
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, malloc.getResult(),
                           LLVM::ZeroOp::create(builder, pointer));
  LLVM::CondBrOp::create(builder, isNull, exit, after);
  return success();
}

/// Ends an entry's call if an allocation fails. Only now that its loops are
/// branches can a function return from within them.
static LogicalResult checkAllocations(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    unsigned count = function.getNumArguments();
    if (count == 0 || function.isExternal() || function.getNumResults() != 0 ||
        !function.removeArgAttr(count - 1, kContextAttrName))
      continue;
    // From the last, so that each split moves only the ops up to the next.
    auto calls = llvm::to_vector(function.getOps<LLVM::CallOp>());
    for (LLVM::CallOp call : llvm::reverse(calls)) {
      if (call.getCallee() == "malloc" &&
          failed(returnIfNull(call, function.getArguments().back(), symbols)))
        return failure();
    }
  }
  return success();
}

/// Code reaches its constants by 32-bit offsets.
static LogicalResult checkGlobals(ModuleOp module) {
  constexpr int64_t kMaxElements = int64_t(1) << 28;
  for (auto global : module.getOps<memref::GlobalOp>()) {
    if (!global.isExternal() &&
        global.getType().getNumElements() > kMaxElements)
      return emitError(global.getLoc(), "a constant has ")
             << global.getType().getNumElements()
             << " elements, but the limit is " << kMaxElements
             << ": pass it as an argument";
  }
  return success();
}

static void describeTarget(ModuleOp module) {
  TargetAttr target = getOrSetTarget(module);
  Builder builder(module.getContext());
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(target.getTriple()));
  auto features =
      LLVM::TargetFeaturesAttr::get(module.getContext(), target.getFeatures());
  // Without these, LLVM may split vectors that are wider than it prefers.
  std::string bits = std::to_string(target.getVectorBits());
  ArrayAttr widths = builder.getArrayAttr(
      {builder.getStrArrayAttr({"min-legal-vector-width", bits}),
       builder.getStrArrayAttr({"prefer-vector-width", bits})});
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (function.isExternal())
      continue;
    function.setTargetCpu(target.getCpu());
    function.setTargetFeaturesAttr(features);
    function.setPassthroughAttr(widths);
    function.setNoUnwind(true);
    // Without one, LLVM cannot align the vectors that it spills.
    function.setFramePointerAttr(LLVM::FramePointerKindAttr::get(
        module.getContext(), LLVM::framePointerKind::FramePointerKind::All));
    if (function.isPrivate())
      function.setLinkage(LLVM::Linkage::Internal);
  }
}

namespace {

struct LowerToLLVMPass : mgb::impl::LowerToLLVMPassBase<LowerToLLVMPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    expandLinalg(module);
    serializeLoops(module);
    if (failed(checkGlobals(module)) || failed(expand(module)))
      return signalPassFailure();
    expandMaskedMoves(module);
    if (failed(convert(module)) || failed(checkAllocations(module)))
      return signalPassFailure();
    allowNegativeStrides(module);
    moveBFloatAsBits(module);
    describeTarget(module);
    if (!keepTarget)
      module->removeAttr(TargetAttr::kAttrName);
  }
};

} // namespace
