//===- Equivalence.cpp - Ops as keys, by what they do ---------------------===//

#include "Mgb/Analysis/Equivalence.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace mlir::mgb;

static constexpr auto kIgnorePlaces = OperationEquivalence::IgnoreLocations;
static constexpr auto kIgnoreNames = static_cast<OperationEquivalence::Flags>(
    kIgnorePlaces | OperationEquivalence::IgnoreDiscardableAttrs);

static bool isMarker(Operation *key) {
  return key == DenseMapInfo<Operation *>::getEmptyKey() ||
         key == DenseMapInfo<Operation *>::getTombstoneKey();
}

unsigned SameValue::getHashValue(Operation *op) {
  return OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue, kIgnorePlaces);
}

bool SameValue::isEqual(Operation *lhs, Operation *rhs) {
  if (lhs == rhs || isMarker(lhs) || isMarker(rhs))
    return lhs == rhs;
  return OperationEquivalence::isEquivalentTo(lhs, rhs, kIgnorePlaces);
}

unsigned SameKernel::getHashValue(Operation *op) {
  llvm::hash_code hash = llvm::hash_combine_range(op->getOperandTypes());
  op->walk([&](Operation *part) {
    hash = llvm::hash_combine(
        hash, OperationEquivalence::computeHash(
                  part, OperationEquivalence::ignoreHashValue,
                  OperationEquivalence::ignoreHashValue, kIgnoreNames));
  });
  return hash;
}

bool SameKernel::isEqual(Operation *lhs, Operation *rhs) {
  if (lhs == rhs || isMarker(lhs) || isMarker(rhs))
    return lhs == rhs;
  auto isSameBody = [](Region &left, Region &right) {
    return OperationEquivalence::isRegionEquivalentTo(&left, &right,
                                                      kIgnoreNames);
  };
  return lhs->getName() == rhs->getName() &&
         llvm::equal(lhs->getOperandTypes(), rhs->getOperandTypes()) &&
         lhs->getName().compareOpProperties(lhs->getPropertiesStorage(),
                                            rhs->getPropertiesStorage()) &&
         SymbolTable::getNearestSymbolTable(lhs) ==
             SymbolTable::getNearestSymbolTable(rhs) &&
         llvm::equal(lhs->getRegions(), rhs->getRegions(), isSameBody);
}

SmallVector<SmallVector<FusionOp, 1>> mgb::findEqualFusions(Operation *root) {
  KernelMap<size_t> positions;
  SmallVector<SmallVector<FusionOp, 1>> classes;
  root->walk<WalkOrder::PreOrder>([&](FusionOp fusion) {
    auto [entry, isNew] = positions.try_emplace(fusion, classes.size());
    (isNew ? classes.emplace_back() : classes[entry->second]).push_back(fusion);
    return WalkResult::skip();
  });
  return classes;
}
