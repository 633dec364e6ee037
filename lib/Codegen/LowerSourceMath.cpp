//===- LowerSourceMath.cpp - Implement maths functions in source ----------===//

#include "Mgb/Codegen/Passes.h"

#include "Expansions.h"

#include "Mgb/Codegen/Callees.h"
#include "Mgb/Codegen/SourceFunctions.h"
#include "Mgb/Dialect/Kernels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERSOURCEMATHPASS
#include "Mgb/Codegen/Passes.h.inc"

/// The source of a function that converts a half by one instruction, or nothing
/// if `device` has none. NVRTC has no cuda_fp16.h.
static std::string getCudaConversion(Operation *op, StringRef name,
                                     TargetAttr device) {
  Type from = op->getOperand(0).getType(), to = op->getResult(0).getType();
  auto define = [&](StringRef instruction, bool widens) -> std::string {
    return llvm::formatv(R"(inline __device__ {0} {1}({2} x) {{
  {0} y;
  asm("{3} %0, %1;" : "={4}"(y) : "{5}"(x));
  return y;
})",
                         widens ? "float" : "uint16_t", name,
                         widens ? "uint16_t" : "float", instruction,
                         widens ? 'f' : 'h', widens ? 'h' : 'f');
  };
  if (from.isF16() && to.isF32())
    return define("cvt.f32.f16", /*widens=*/true);
  if (from.isF32() && to.isF16())
    return define("cvt.rn.f16.f32", /*widens=*/false);
  if (from.isF32() && to.isBF16() &&
      device.getCpu().compare_numeric("sm_80") >= 0)
    return define("cvt.rn.bf16.f32", /*widens=*/false);
  return {};
}

namespace {

/// Replaces ops by calls of functions, which it adds when first needed.
class CallMaker {
public:
  /// `device` is null for C.
  CallMaker(Operation *scope, TargetAttr device)
      : symbols(scope), device(device) {}

  LogicalResult callLibrary(Operation *op);
  void callHelpers(Operation *op);

private:
  func::FuncOp getHelper(const std::string &name, OpResult result);
  void defineHelper(func::FuncOp helper, OpResult result);

  SymbolTable symbols;
  TargetAttr device;
  llvm::StringMap<func::FuncOp> functions;
};

} // namespace

func::FuncOp CallMaker::getHelper(const std::string &name, OpResult result) {
  func::FuncOp &function = functions[name];
  if (function)
    return function;
  Builder builder(result.getContext());
  function = func::FuncOp::create(
      result.getLoc(), name,
      builder.getFunctionType(result.getDefiningOp()->getOperandTypes(),
                              result.getType()));
  function.setPrivate();
  function->setAttr(kPureAttrName, builder.getUnitAttr());
  symbols.insert(function, symbols.getOp()->getRegion(0).front().begin());
  defineHelper(function, result);
  return function;
}

LogicalResult CallMaker::callLibrary(Operation *op) {
  Type type = op->getResult(0).getType();
  if (!type.isF32() && !type.isF64())
    return op->emitOpError("must work on f32 or f64 in source, but has ")
           << type;
  IRRewriter rewriter(op);
  std::string name = getLibraryName(op, type);
  func::FuncOp &function = functions[name];
  if (!function) {
    FailureOr<func::FuncOp> declared = declareBuiltin(
        op, name, std::string(device ? "cuda-source" : "c"),
        rewriter.getFunctionType(op->getOperandTypes(), type), symbols);
    if (failed(declared))
      return failure();
    function = *declared;
    function->setAttr(kPureAttrName, rewriter.getUnitAttr());
    function->setAttr(kSourceAttrName, rewriter.getStringAttr(""));
  }
  rewriter.replaceOpWithNewOp<func::CallOp>(op, function, op->getOperands());
  return success();
}

void CallMaker::defineHelper(func::FuncOp helper, OpResult result) {
  Operation *op = result.getOwner();
  ImplicitLocOpBuilder builder(op->getLoc(), op->getContext());
  if (device) {
    std::string source = getCudaConversion(op, helper.getName(), device);
    if (!source.empty())
      return helper->setAttr(kSourceAttrName, builder.getStringAttr(source));
  }
  builder.setInsertionPointToStart(helper.addEntryBlock());
  Operation *copy = builder.clone(*op);
  copy->setOperands(helper.getArguments());
  Value returned = copy->getResult(result.getResultNumber());
  if (result.getType().isIndex()) {
    // An expansion must know the width.
    Type i64 = builder.getI64Type();
    returned = arith::IndexCastOp::create(builder, result.getType(), returned);
    OpBuilder before(copy);
    for (OpOperand &operand : copy->getOpOperands())
      operand.set(
          arith::IndexCastOp::create(before, op->getLoc(), i64, operand.get()));
    for (Value each : copy->getResults())
      each.setType(i64);
  }
  func::ReturnOp::create(builder, returned);
  expandToBasicOps(copy, NarrowFloats());
}

/// There is one for each result, named like mgb_maximumf_f32.
void CallMaker::callHelpers(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type from = op->getOperand(0).getType();
  for (OpResult result : op->getResults()) {
    if (result.use_empty())
      continue;
    std::string name =
        llvm::formatv("mgb_{0}_{1}", op->getName().stripDialect(), from);
    if (result.getType() != from)
      name += llvm::formatv("_{0}", result.getType());
    if (op->getNumResults() > 1)
      name += result.getResultNumber() == 0 ? "_low" : "_high";
    func::FuncOp helper = getHelper(name, result);
    result.replaceAllUsesWith(
        func::CallOp::create(builder, helper, op->getOperands()).getResult(0));
  }
  op->erase();
}

static bool needsHelper(Operation *op) {
  return isExpandable(op) && op->getOperand(0).getType().isIntOrIndexOrFloat();
}

namespace {
struct LowerSourceMathPass
    : impl::LowerSourceMathPassBase<LowerSourceMathPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto device =
        module->getAttrOfType<TargetAttr>(TargetAttr::kDeviceAttrName);
    Operation *scope =
        device ? module.lookupSymbol(kKernelModuleName) : module.getOperation();
    if (!scope || !scope->hasTrait<OpTrait::SymbolTable>())
      return markAllAnalysesPreserved();

    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    walkAndApplyPatterns(scope, std::move(patterns));

    CallMaker calls(scope, device);
    WalkResult walk = scope->walk([&](Operation *op) -> WalkResult {
      if (needsImplementation(op))
        return calls.callLibrary(op);
      if (needsHelper(op))
        calls.callHelpers(op);
      return WalkResult::advance();
    });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::mgb
