//===- Views.cpp - Functions that the runtime can call --------------------===//

#include "Views.h"

#include "../Constants.h"
#include "../Descriptor.h"

#include "Mgb/Conversion/MemRefParts.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Rewrites a function to take pointers, the first of them to `MgbView`s.
class ViewAdapter {
public:
  ViewAdapter(func::FuncOp function, unsigned numPointers)
      : function(function), numOriginal(function.getNumArguments()),
        builder(ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                   &function.front())),
        converter(function.getContext()),
        pointerType(LLVM::LLVMPointerType::get(function.getContext())) {
    for (unsigned i = 0; i < numPointers; ++i)
      pointers.push_back(
          function.front().addArgument(pointerType, function.getLoc()));
  }

  /// Loads the original argument at `index` from the view at that index.
  Value loadArgument(unsigned index) {
    Type type = function.getArgument(index).getType();
    Value data = loadFromView(pointerType, index, offsetof(MgbView, data));
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref)
      return loadScalar(type, data);

    MemRefParts parts{data, {}, {}};
    Type i64 = builder.getI64Type();
    for (auto [axis, stride] :
         llvm::enumerate(memref.getStridesAndOffset().first)) {
      if (memref.isDynamicDim(axis))
        parts.extents.push_back(
            loadFromView(i64, index, offsetof(MgbView, shape) + axis * 8));
      if (ShapedType::isDynamic(stride))
        parts.strides.push_back(
            loadFromView(i64, index, offsetof(MgbView, strides) + axis * 8));
    }
    return joinMemRef(builder, converter, memref, parts);
  }

  /// The runtime has checked the workspace's size, so the memref has no bound.
  Value wrapWorkspace(Type type, Value pointer) {
    Value size =
        LLVM::ConstantOp::create(builder, builder.getI64Type(), INT64_MAX);
    return joinMemRef(builder, converter, cast<MemRefType>(type),
                      {pointer, {size}, {}});
  }

  /// Stores an integer or index to the int64 at a byte offset from `base`.
  void store(Value value, Value base, size_t offset) {
    Type i64 = builder.getI64Type();
    if (value.getType().isIndex())
      value = arith::IndexCastOp::create(builder, i64, value);
    else if (value.getType() != i64)
      value = arith::ExtSIOp::create(builder, i64, value);
    LLVM::StoreOp::create(builder, value, getAddress(base, offset));
  }

  /// Drops the original arguments, which must now be unused.
  void finish(TypeRange resultTypes) {
    function.front().eraseArguments(0, numOriginal);
    function.setFunctionType(builder.getFunctionType(
        function.front().getArgumentTypes(), resultTypes));
    function.removeArgAttrsAttr();
    function.removeResAttrsAttr();
    function->setDiscardableAttrs(ArrayRef<NamedAttribute>());
    function.setPrivate();
  }

  func::FuncOp function;
  unsigned numOriginal;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointerType;
  SmallVector<Value> pointers;

private:
  Value getAddress(Value base, size_t offset) {
    return LLVM::GEPOp::create(builder, pointerType, builder.getI8Type(), base,
                               LLVM::GEPArg(int32_t(offset)));
  }

  Value loadFromView(Type type, unsigned index, size_t member) {
    return LLVM::LoadOp::create(
        builder, type,
        getAddress(pointers.front(), index * sizeof(MgbView) + member));
  }

  Value loadScalar(Type type, Value data) {
    if (!type.isInteger(1))
      return castTo(
          builder, type,
          LLVM::LoadOp::create(builder, converter.convertType(type), data));
    Type byte = builder.getI8Type();
    Value loaded = LLVM::LoadOp::create(builder, byte, data);
    return castTo(builder, type,
                  LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, loaded,
                                       LLVM::ZeroOp::create(builder, byte)));
  }
};

} // namespace

void mlir::mgb::adaptRunFunction(func::FuncOp run) {
  ViewAdapter adapter(run, /*numPointers=*/3);
  Value workspace = adapter.pointers[1];
  Value context = adapter.pointers[2];
  for (unsigned i = 0; i < adapter.numOriginal; ++i) {
    Value argument = run.getArgument(i);
    if (run.getArgAttr(i, kContextAttrName))
      argument.replaceAllUsesWith(context);
    else if (run.getArgAttr(i, kWorkspaceAttrName))
      argument.replaceAllUsesWith(
          adapter.wrapWorkspace(argument.getType(), workspace));
    else if (!argument.use_empty())
      argument.replaceAllUsesWith(adapter.loadArgument(i));
  }
  adapter.finish({});
}

/// Stores the sizes that the shape function returned, and returns null instead.
static void storeSizes(ViewAdapter &adapter, func::FuncOp run) {
  Value views = adapter.pointers[0];
  Value report = adapter.pointers[1];
  Operation *returnOp = adapter.function.front().getTerminator();
  adapter.builder.setInsertionPoint(returnOp);
  auto size = returnOp->operand_begin();
  adapter.store(*size++, report, offsetof(MgbShapeReport, workspaceBytes));
  for (auto [index, type] : llvm::enumerate(run.getArgumentTypes())) {
    if (!run.getArgAttr(index, kResultAttrName))
      continue;
    for (auto [axis, extent] :
         llvm::enumerate(cast<MemRefType>(type).getShape()))
      if (ShapedType::isDynamic(extent))
        adapter.store(*size++, views,
                      index * sizeof(MgbView) + offsetof(MgbView, shape) +
                          axis * 8);
  }
  returnOp->setOperands(
      {LLVM::ZeroOp::create(adapter.builder, adapter.pointerType)});
}

static void returnOnFailure(ViewAdapter &adapter, cf::AssertOp check,
                            SymbolTable &symbols) {
  ImplicitLocOpBuilder &builder = adapter.builder;
  Value report = adapter.pointers[1];
  Block *before = check->getBlock();
  Block *after = before->splitBlock(check);
  Block *failure = builder.createBlock(after);

  auto comparison = check.getArg().getDefiningOp<arith::CmpIOp>();
  if (comparison && adapter.converter.convertType(comparison.getLhs().getType())
                            .getIntOrFloatBitWidth() <= 64) {
    adapter.store(arith::ConstantIndexOp::create(builder, 1), report,
                  offsetof(MgbShapeReport, isComparison));
    adapter.store(comparison.getLhs(), report, offsetof(MgbShapeReport, lhs));
    adapter.store(comparison.getRhs(), report, offsetof(MgbShapeReport, rhs));
  }
  func::ReturnOp::create(builder, emitString(builder, check.getMsg(), symbols));

  builder.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(builder, check.getArg(), after, failure);
  check.erase();
}

void mlir::mgb::adaptShapeFunction(func::FuncOp shapes, func::FuncOp run,
                                   SymbolTable &symbols) {
  ViewAdapter adapter(shapes, /*numPointers=*/2);
  for (unsigned i = 0; i < adapter.numOriginal; ++i)
    if (Value argument = shapes.getArgument(i); !argument.use_empty())
      argument.replaceAllUsesWith(adapter.loadArgument(i));
  storeSizes(adapter, run);
  // From the last, so that each split moves only the ops up to the next check.
  auto checks = llvm::to_vector(shapes.getOps<cf::AssertOp>());
  for (cf::AssertOp check : llvm::reverse(checks))
    returnOnFailure(adapter, check, symbols);
  adapter.finish(adapter.pointerType);
}
