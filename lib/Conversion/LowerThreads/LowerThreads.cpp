//===- LowerThreads.cpp - Parallel loops to runtime calls -----------------===//

#include "../Arguments.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "Mgb/Conversion/MemRefParts.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

#include <bit>

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERTHREADSPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

constexpr llvm::StringLiteral kParallelForName = "mgbParallelFor";

/// Enough on any target. MLIR's default layout gives less, since it aligns an
/// i64 to 4 bytes.
static uint64_t getMostBytes(Type type) {
  auto closure = dyn_cast<LLVM::LLVMStructType>(type);
  if (!closure)
    return DataLayout().getTypeSize(type).getFixedValue();
  uint64_t bytes = 0;
  for (Type field : closure.getBody()) {
    uint64_t size = std::bit_ceil(getMostBytes(field));
    bytes = llvm::alignTo(bytes, size) + size;
  }
  return bytes;
}

namespace {

/// A struct on the caller's stack, through which a task reads the values that
/// its loop used from outside.
class Closure {
public:
  Closure(ImplicitLocOpBuilder &caller, ImplicitLocOpBuilder &task,
          Value taskPointer, const LLVMTypeConverter &converter)
      : caller(caller), task(task), taskPointer(taskPointer),
        converter(converter) {}

  /// Returns what stands for `value` in the task.
  Value capture(Value value) {
    if (matchPattern(value, m_Constant()))
      return task.clone(*value.getDefiningOp())->getResult(0);
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type) {
      Type fieldType = converter.convertType(value.getType());
      return castTo(task, value.getType(),
                    addField(castTo(caller, fieldType, value)));
    }
    MemRefParts parts = splitMemRef(caller, converter, value);
    parts.data = addField(parts.data);
    for (Value &part : llvm::concat<Value>(parts.extents, parts.strides))
      part = addField(part);
    return joinMemRef(task, converter, type, parts);
  }

  /// Builds the caller's stores and the task's addresses, now that the struct's
  /// type is known. The caller's loops run one at a time, so all share
  /// `memory`, which is made or enlarged here.
  void finish(Block &callerEntry, LLVM::AllocaOp &memory) {
    auto type = LLVM::LLVMStructType::getLiteral(
        caller.getContext(), llvm::to_vector(ValueRange(fields).getTypes()));
    auto top =
        ImplicitLocOpBuilder::atBlockBegin(caller.getLoc(), &callerEntry);
    // Aligned, so that each worker fetches as few cache lines as it can.
    if (!memory)
      memory = LLVM::AllocaOp::create(
          top, taskPointer.getType(), type,
          LLVM::ConstantOp::create(top, top.getI64Type(), 1), kCacheLineBytes);
    else
      memory.setElemType(LLVM::LLVMArrayType::get(
          top.getI8Type(),
          std::max(getMostBytes(type), getMostBytes(memory.getElemType()))));
    auto getAddress = [&](ImplicitLocOpBuilder &builder, Value base,
                          int32_t index) {
      return LLVM::GEPOp::create(builder, base.getType(), type, base,
                                 ArrayRef<LLVM::GEPArg>{0, index});
    };
    OpBuilder::InsertionGuard guard(task);
    for (auto [index, field, load] : llvm::enumerate(fields, loads)) {
      LLVM::StoreOp::create(caller, field, getAddress(caller, memory, index));
      task.setInsertionPoint(load);
      load.getAddrMutable().assign(getAddress(task, taskPointer, index));
    }
  }

private:
  Value addField(Value value) {
    fields.push_back(value);
    return loads.emplace_back(
        LLVM::LoadOp::create(task, value.getType(), taskPointer));
  }

  ImplicitLocOpBuilder &caller;
  ImplicitLocOpBuilder &task;
  Value taskPointer;
  const LLVMTypeConverter &converter;
  SmallVector<Value> fields;
  SmallVector<LLVM::LoadOp> loads;
};

class ThreadLowering {
public:
  explicit ThreadLowering(ModuleOp module)
      : module(module), users(tables, module), converter(module.getContext()),
        pointerType(LLVM::LLVMPointerType::get(module.getContext())),
        indexType(IndexType::get(module.getContext())),
        taskType(FunctionType::get(module.getContext(),
                                   {pointerType, indexType, indexType}, {})) {}

  LogicalResult run(ArrayRef<scf::ParallelOp> loops);

private:
  LogicalResult declareParallelFor();
  LogicalResult lower(scf::ParallelOp loop, Value context);
  FailureOr<Value> getContextArgument(func::FuncOp function);

  ModuleOp module;
  SymbolTableCollection tables;
  SymbolUserMap users;
  LLVMTypeConverter converter;
  Type pointerType;
  Type indexType;
  FunctionType taskType;
  func::FuncOp parallelFor;
  DenseMap<Operation *, LLVM::AllocaOp> closures;
};

} // namespace

LogicalResult ThreadLowering::declareParallelFor() {
  SymbolTable &symbols = tables.getSymbolTable(module);
  if (Operation *existing = symbols.lookup(kParallelForName))
    return existing->emitOpError("has a name that the runtime reserves");
  parallelFor = func::FuncOp::create(
      module.getLoc(), kParallelForName,
      FunctionType::get(module.getContext(),
                        {pointerType, taskType, pointerType, indexType}, {}));
  parallelFor.setPrivate();
  symbols.insert(parallelFor);
  return success();
}

/// Adds the argument if it is missing, and passes it down from every caller.
FailureOr<Value> ThreadLowering::getContextArgument(func::FuncOp function) {
  unsigned count = function.getNumArguments();
  Value argument = getOrAppendContext(function);
  if (function.getNumArguments() == count)
    return argument;
  for (Operation *user : users.getUsers(function)) {
    auto call = dyn_cast<func::CallOp>(user);
    auto caller = user->getParentOfType<func::FuncOp>();
    if (!call || !caller)
      return user->emitOpError("uses a function with parallel loops, which may "
                               "only be called, and from a 'func.func'");
    FailureOr<Value> context = getContextArgument(caller);
    if (failed(context))
      return failure();
    call.getOperandsMutable().append(*context);
  }
  return argument;
}

/// Makes the loop's variable count from zero in steps of one, as the runtime
/// numbers tasks. Returns how many there are.
static Value numberIterations(ImplicitLocOpBuilder &builder,
                              scf::ParallelOp loop) {
  Value lowerBound = loop.getLowerBound().front();
  Value step = loop.getStep().front();
  Block *block = loop.getBody();
  auto body = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), block);
  Value number = block->addArgument(step.getType(), loop.getLoc());
  block->getArgument(0).replaceAllUsesWith(body.createOrFold<arith::AddIOp>(
      body.createOrFold<arith::MulIOp>(number, step), lowerBound));
  block->eraseArgument(0);
  Value length = builder.createOrFold<arith::SubIOp>(
      loop.getUpperBound().front(), lowerBound);
  return builder.createOrFold<arith::CeilDivSIOp>(length, step);
}

LogicalResult ThreadLowering::lower(scf::ParallelOp loop, Value context) {
  auto function = loop->getParentOfType<func::FuncOp>();
  ImplicitLocOpBuilder caller(loop.getLoc(), loop);
  Value count = numberIterations(caller, loop);

  auto taskFunction = func::FuncOp::create(
      loop.getLoc(), (function.getName() + ".task").str(), taskType);
  taskFunction.setPrivate();
  tables.getSymbolTable(module).insert(taskFunction, function->getIterator());
  auto task = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(),
                                                 taskFunction.addEntryBlock());
  Closure closure(caller, task, taskFunction.getArgument(0), converter);
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(loop.getRegion(), captures);
  for (Value value : captures) {
    if (!converter.convertType(value.getType()))
      return loop.emitOpError("uses a value of type ")
             << value.getType() << ", which cannot be passed to a task";
    replaceAllUsesInRegionWith(value, closure.capture(value), loop.getRegion());
  }

  auto range = scf::ForOp::create(task, taskFunction.getArgument(1),
                                  taskFunction.getArgument(2),
                                  arith::ConstantIndexOp::create(task, 1));
  // Stores that went past the caches are ordered by nothing weaker.
  LLVM::FenceOp::create(task, LLVM::AtomicOrdering::seq_cst);
  func::ReturnOp::create(task);
  IRRewriter rewriter(task);
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), range.getBody()->getTerminator(),
                             range.getInductionVar());

  Value taskPointer = func::ConstantOp::create(
      caller, taskType, SymbolRefAttr::get(taskFunction));
  LLVM::AllocaOp &closurePointer = closures[function];
  closure.finish(function.front(), closurePointer);
  func::CallOp::create(caller, parallelFor,
                       ValueRange{context, taskPointer, closurePointer, count});
  loop.erase();
  return success();
}

LogicalResult ThreadLowering::run(ArrayRef<scf::ParallelOp> loops) {
  if (failed(declareParallelFor()))
    return failure();
  // Contexts come first, so that a call inside a loop has one to capture.
  SmallVector<Value> contexts;
  for (scf::ParallelOp loop : loops) {
    FailureOr<Value> context =
        getContextArgument(loop->getParentOfType<func::FuncOp>());
    if (failed(context))
      return failure();
    contexts.push_back(*context);
  }
  for (auto [loop, context] : llvm::zip_equal(loops, contexts))
    if (failed(lower(loop, context)))
      return failure();
  return success();
}

namespace {

struct LowerThreadsPass : mgb::impl::LowerThreadsPassBase<LowerThreadsPass> {
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      function.walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
        if (loop.getNumLoops() != 1 || loop.getNumReductions() != 0)
          return WalkResult::advance();
        loops.push_back(loop);
        return WalkResult::skip();
      });
    }
    if (loops.empty())
      return markAllAnalysesPreserved();
    if (failed(ThreadLowering(getOperation()).run(loops)))
      signalPassFailure();
  }
};

} // namespace
