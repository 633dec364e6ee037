//===- BFloatMoves.cpp - Moving bf16 without changing it ------------------===//

#include "BFloatMoves.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

/// The i16 counterpart of a bf16 scalar or vector, else null.
static Type getBitsType(Value value) {
  if (!getElementTypeOrSelf(value).isBF16())
    return {};
  Type bits = IntegerType::get(value.getContext(), 16);
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.clone(bits) : bits;
}

static void defineAsBits(Value value) {
  Type bits = getBitsType(value);
  if (!bits)
    return;
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  auto original =
      LLVM::BitcastOp::create(builder, value.getLoc(), value.getType(), value);
  value.replaceAllUsesExcept(original, original);
  value.setType(bits);
}

static void useAsBits(OpOperand &use) {
  if (Type bits = getBitsType(use.get())) {
    OpBuilder builder(use.getOwner());
    use.set(
        LLVM::BitcastOp::create(builder, use.get().getLoc(), bits, use.get()));
  }
}

static bool onlyMoves(Operation &op) {
  return isa<BranchOpInterface, LLVM::ExtractElementOp, LLVM::InsertElementOp,
             LLVM::LoadOp, LLVM::MaskedLoadOp, LLVM::MaskedStoreOp,
             LLVM::masked_gather, LLVM::masked_scatter, LLVM::SelectOp,
             LLVM::ShuffleVectorOp, LLVM::StoreOp>(op);
}

/// Changes the parameters of functions that are only called from this module.
static void passAsBits(ModuleOp module) {
  SymbolTableCollection tables;
  std::optional<SymbolUserMap> users;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (!function.isPrivate() || function.isExternal() ||
        llvm::none_of(function.getArguments(), getBitsType))
      continue;
    if (!users)
      users.emplace(tables, module);
    ArrayRef<Operation *> calls = users->getUsers(function);
    if (!llvm::all_of(calls, llvm::IsaPred<LLVM::CallOp>))
      continue;
    llvm::for_each(function.getArguments(), defineAsBits);
    function.setFunctionType(LLVM::LLVMFunctionType::get(
        function.getFunctionType().getReturnType(),
        llvm::to_vector(function.front().getArgumentTypes())));
    for (Operation *call : calls)
      llvm::for_each(call->getOpOperands(), useAsBits);
  }
}

// The casts between two such ops cancel when LLVM combines instructions.
void mgb::moveBFloatAsBits(ModuleOp module) {
  passAsBits(module);
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    for (Block &block : function) {
      if (!block.isEntryBlock())
        llvm::for_each(block.getArguments(), defineAsBits);
      for (Operation &op : llvm::make_filter_range(block, onlyMoves)) {
        llvm::for_each(op.getOpOperands(), useAsBits);
        llvm::for_each(op.getResults(), defineAsBits);
      }
    }
  }
}
