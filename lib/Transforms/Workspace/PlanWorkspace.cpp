//===- PlanWorkspace.cpp - Leave all allocation to the caller -------------===//

#include "../Buffers.h"
#include "../Checks.h"
#include "BufferAccesses.h"
#include "WorkspaceLayout.h"

#include "Mgb/Analysis/Access.h"
#include "Mgb/Runtime/Runtime.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Places.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_PLANWORKSPACEPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Plans one function. Its block is first split into a prologue, which needs
/// only the arguments' extents and the scalars, and the work that follows.
class Planner {
public:
  explicit Planner(func::FuncOp function)
      : function(function), block(function.front()),
        builder(function.getLoc(), function.getContext()),
        originalTypes(function.getArgumentTypes()) {}

  LogicalResult run(SymbolTable &symbols) {
    resolveExtents();
    checkDivisions(function);
    hoistPrologue();
    if (failed(replaceResultsByDestinations()))
      return failure();
    BufferAccesses accesses(function);
    markWrittenArguments(function, accesses);
    Value workspaceBytes = addFaults(moveTemporariesToWorkspace(accesses));
    updateSignature();
    outlineShapeFunction(workspaceBytes, symbols);
    int64_t numKernels = 0;
    function.walk([&](FusionOp) { ++numKernels; });
    function->setAttr(kKernelsAttrName, builder.getI64IntegerAttr(numKernels));
    return success();
  }

private:
  void resolveExtents();
  void hoistPrologue();
  void hoistFrom(Block &source, Value isReached);
  void hoistFromRegions(Operation *op, Value isReached);
  LogicalResult replaceResultsByDestinations();
  Value moveTemporariesToWorkspace(const BufferAccesses &accesses);
  Value addFaults(Value workspaceBytes);
  void outlineShapeFunction(Value workspaceBytes, SymbolTable &symbols);

  bool areInPrologue(ValueRange values) const {
    return llvm::all_of(values, [&](Value value) {
      return isa<BlockArgument>(value)
                 ? value.getParentBlock() == &block
                 : prologue.contains(value.getDefiningOp());
    });
  }

  template <typename OpT, typename... Args>
  Value addToPrologue(Location loc, Args... args) {
    builder.setInsertionPoint(prologueEnd);
    auto op = OpT::create(builder, loc, args...);
    prologue.insert(op);
    return op;
  }

  bool isPlannable(memref::AllocOp alloc) const {
    MemRefType type = alloc.getType();
    return type.getLayout().isIdentity() && !type.getMemorySpace() &&
           type.getElementType().isIntOrIndexOrFloat() &&
           areInPrologue(alloc.getOperands());
  }

  /// Changing the signature takes time linear in it, so that waits for
  /// `updateSignature`.
  Value appendArgument(Type type, StringRef attrName, Location loc) {
    addedAttrs.push_back(builder.getDictionaryAttr(
        builder.getNamedAttr(attrName, builder.getUnitAttr())));
    return block.addArgument(type, loc);
  }

  void updateSignature() {
    SmallVector<DictionaryAttr> attrs;
    function.getAllArgAttrs(attrs);
    attrs.append(std::exchange(addedAttrs, {}));
    function.setFunctionType(
        builder.getFunctionType(block.getArgumentTypes(), {}));
    function.setAllArgAttrs(attrs);
    function.removeResAttrsAttr();
  }

  Value getWorkspace() {
    if (!workspace)
      workspace = appendArgument(
          MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
          kWorkspaceAttrName, function.getLoc());
    return workspace;
  }

  func::FuncOp function;
  Block &block;
  ImplicitLocOpBuilder builder;
  SmallVector<Type> originalTypes;
  DenseSet<Operation *> prologue;
  /// An op that stands for the prologue's end while others come and go.
  Operation *prologueEnd = nullptr;
  SmallVector<Value> resultExtents;
  Value workspace;
  SmallVector<DictionaryAttr> addedAttrs;
};

} // namespace

/// Rewrites the extents of temporaries in terms of those of the arguments.
void Planner::resolveExtents() {
  SmallVector<Operation *> dims;
  block.walk([&](memref::DimOp dim) { dims.push_back(dim); });
  RewritePatternSet patterns(function.getContext());
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  (void)applyOpPatternsGreedily(
      dims, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

void Planner::hoistPrologue() {
  builder.setInsertionPointToStart(&block);
  prologueEnd = arith::ConstantIndexOp::create(builder, 0);
  hoistFrom(block, /*isReached=*/{});
  block.walk([&](cf::AssertOp check) {
    if (check->removeAttr(kOptionalAttrName) && !prologue.contains(check))
      check.erase();
  });
}

/// `isReached` tells whether `source` runs at all; null if it always does.
void Planner::hoistFrom(Block &source, Value isReached) {
  for (Operation &op :
       llvm::make_early_inc_range(source.without_terminator())) {
    if (op.getNumRegions() != 0) {
      hoistFromRegions(&op, isReached);
      continue;
    }
    auto check = dyn_cast<cf::AssertOp>(op);
    bool isMovable =
        check || (isReached ? isPure(&op) : isMemoryEffectFree(&op));
    if (&op == prologueEnd || !isMovable || !areInPrologue(op.getOperands()))
      continue;
    if (check && isReached) {
      Value lapses = addToPrologue<arith::ConstantOp>(
          op.getLoc(), builder.getBoolAttr(true));
      check.getArgMutable().assign(addToPrologue<arith::SelectOp>(
          op.getLoc(), isReached, check.getArg(), lapses));
    }
    op.moveBefore(prologueEnd);
    prologue.insert(&op);
  }
}

void Planner::hoistFromRegions(Operation *op, Value isReached) {
  Location loc = op->getLoc();
  auto hoistIf = [&](Value condition, Block &source) {
    hoistFrom(source, isReached ? addToPrologue<arith::AndIOp>(loc, isReached,
                                                               condition)
                                : condition);
  };
  using Predicate = arith::CmpIPredicate;
  if (auto loop = dyn_cast<scf::ForOp>(op);
      loop && areInPrologue({loop.getLowerBound(), loop.getUpperBound()})) {
    hoistIf(addToPrologue<arith::CmpIOp>(
                loc, loop.getUnsignedCmp() ? Predicate::ult : Predicate::slt,
                loop.getLowerBound(), loop.getUpperBound()),
            *loop.getBody());
  } else if (auto branch = dyn_cast<scf::IfOp>(op);
             branch && areInPrologue(branch.getCondition())) {
    hoistIf(branch.getCondition(), *branch.thenBlock());
    if (Block *otherwise = branch.elseBlock()) {
      Value one =
          addToPrologue<arith::ConstantOp>(loc, builder.getBoolAttr(true));
      hoistIf(addToPrologue<arith::XOrIOp>(loc, branch.getCondition(), one),
              *otherwise);
    }
  }
}

LogicalResult Planner::replaceResultsByDestinations() {
  auto returnOp = dyn_cast<func::ReturnOp>(block.getTerminator());
  if (!returnOp)
    return function.emitOpError("must be bufferized before it is planned");
  builder.setInsertionPoint(returnOp);
  for (auto [index, result] : llvm::enumerate(returnOp.getOperands())) {
    Location loc = result.getLoc();
    if (result.getType().isIntOrIndexOrFloat()) {
      Value destination = appendArgument(MemRefType::get({}, result.getType()),
                                         kResultAttrName, loc);
      memref::StoreOp::create(builder, loc, result, destination);
      continue;
    }
    auto alloc = stripCasts(result).getDefiningOp<memref::AllocOp>();
    if (!alloc || !isPlannable(alloc))
      return returnOp.emitOpError("result ")
             << index
             << " must be a scalar, or a new buffer whose shape follows from "
                "the shapes of the arguments and from scalar arguments";
    llvm::append_range(resultExtents, alloc.getDynamicSizes());
    alloc.replaceAllUsesWith(
        appendArgument(alloc.getType(), kResultAttrName, loc));
    alloc.erase();
  }
  returnOp.getOperandsMutable().clear();
  updateSignature();
  return success();
}

Value Planner::moveTemporariesToWorkspace(const BufferAccesses &accesses) {
  auto temporaries = llvm::filter_to_vector(
      block.getOps<memref::AllocOp>(), [&](memref::AllocOp alloc) {
        return isPlannable(alloc) && accesses.isOnlyFreedDirectly(alloc);
      });
  builder.setInsertionPoint(prologueEnd);
  WorkspaceLayout layout = layOutWorkspace(builder, temporaries, accesses);
  for (auto [alloc, offset] : llvm::zip_equal(temporaries, layout.offsets)) {
    for (Operation *user : llvm::make_early_inc_range(alloc->getUsers()))
      if (isa<memref::DeallocOp>(user))
        user->erase();
    builder.setInsertionPoint(alloc);
    alloc->replaceAllUsesWith(memref::ViewOp::create(
        builder, alloc.getLoc(), alloc.getType(), getWorkspace(), offset,
        alloc.getDynamicSizes()));
    alloc.erase();
  }
  return layout.totalBytes;
}

/// Gives each gather's indices a fault at the end of the workspace, where the
/// runtime finds them. Returns the workspace's new size.
Value Planner::addFaults(Value workspaceBytes) {
  SmallVector<Attribute> checks;
  SmallVector<std::pair<FusionOp, int64_t>> counts;
  function.walk([&](FusionOp fusion) {
    SmallVector<OpOperand *> all = fusion.getGatherIndices();
    if (all.empty() || fusion.getFaults())
      return;
    counts.emplace_back(fusion, all.size());
    for (OpOperand *indices : all)
      checks.push_back(builder.getStringAttr(describeIndexCheck(
          *indices, describePlace(indices->getOwner()->getLoc()))));
  });
  if (checks.empty())
    return workspaceBytes;
  function->setAttr(kIndexChecksAttrName, builder.getArrayAttr(checks));

  auto advance = [&](Value offset, int64_t bytes) {
    return builder.createOrFold<arith::AddIOp>(
        offset, arith::ConstantIndexOp::create(builder, bytes));
  };
  constexpr int64_t kFaultBytes = sizeof(int64_t);
  int64_t bytesLeft = std::ssize(checks) * kFaultBytes;
  builder.setInsertionPoint(prologueEnd);
  Value end =
      advance(workspaceBytes,
              int64_t(llvm::alignTo(bytesLeft, MGB_WORKSPACE_ALIGNMENT)));
  for (auto [fusion, count] : counts) {
    builder.setInsertionPoint(fusion);
    fusion.getFaultsMutable().assign(memref::ViewOp::create(
        builder, MemRefType::get(count, builder.getI64Type()), getWorkspace(),
        advance(end, -bytesLeft), ValueRange()));
    bytesLeft -= count * kFaultBytes;
  }
  return end;
}

void Planner::outlineShapeFunction(Value workspaceBytes, SymbolTable &symbols) {
  SmallVector<Value> sizes = {workspaceBytes};
  llvm::append_range(sizes, resultExtents);
  builder.setInsertionPoint(function);
  auto shapes = func::FuncOp::create(
      builder, (function.getName() + ".shapes").str(),
      builder.getFunctionType(originalTypes, ValueRange(sizes).getTypes()));
  shapes.setPrivate();
  function->setAttr(kShapesAttrName,
                    SymbolRefAttr::get(symbols.insert(shapes)));

  builder.setInsertionPointToStart(shapes.addEntryBlock());
  IRMapping mapping;
  mapping.map(block.getArguments().take_front(originalTypes.size()),
              shapes.getArguments());
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(block.begin(), prologueEnd->getIterator()))) {
    builder.clone(op, mapping);
    if (isa<cf::AssertOp>(op))
      op.erase();
  }
  func::ReturnOp::create(builder, llvm::map_to_vector(sizes, [&](Value size) {
                           return mapping.lookup(size);
                         }));

  IRRewriter rewriter(builder);
  (void)runRegionDCE(rewriter, shapes.getBody());
  (void)runRegionDCE(rewriter, function.getBody());
}

namespace {

struct PlanWorkspacePass : mgb::impl::PlanWorkspacePassBase<PlanWorkspacePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    for (func::FuncOp function :
         llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (!function.isPublic() || function->hasAttr(kShapesAttrName))
        continue;
      if (failed(checkPlannable(function, users)) ||
          failed(Planner(function).run(tables.getSymbolTable(module))))
        return signalPassFailure();
    }
  }

  static LogicalResult checkPlannable(func::FuncOp function,
                                      const SymbolUserMap &users) {
    if (!function.getBody().hasOneBlock())
      return function.emitOpError("must have one block, but has ")
             << function.getBlocks().size();
    for (BlockArgument argument : function.getArguments()) {
      auto buffer = dyn_cast<BaseMemRefType>(argument.getType());
      if (buffer && buffer.getMemorySpace())
        return emitError(argument.getLoc(), "an entry takes buffers in the "
                                            "default memory space, but has ")
               << buffer;
    }
    if (users.useEmpty(function))
      return success();
    InFlightDiagnostic error = function.emitOpError(
        "is public, so its signature changes and all calls must be inlined");
    error.attachNote(users.getUsers(function).front()->getLoc()) << "used here";
    return error;
  }
};

} // namespace
