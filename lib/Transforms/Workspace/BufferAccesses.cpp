//===- BufferAccesses.cpp - When a function uses each buffer --------------===//

#include "BufferAccesses.h"

#include "Mgb/Analysis/KernelGraph.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::mgb;

BufferAccesses::BufferAccesses(func::FuncOp function)
    : block(function.front()), views(function) {
  for (auto [time, op] : llvm::enumerate(block))
    times[&op] = time;
}

static bool mayWrite(OpOperand &use) {
  auto op = dyn_cast<MemoryEffectOpInterface>(use.getOwner());
  // An op with recursive effects only forwards its operands.
  if (!op)
    return !use.getOwner()->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  op.getEffects(effects);
  return llvm::any_of(effects, [&](const auto &effect) {
    return isa<MemoryEffects::Write>(effect.getEffect()) &&
           effect.template getEffectValue<OpOperand *>() == &use;
  });
}

SmallVector<BufferAccess> BufferAccesses::get(Value buffer) const {
  SmallVector<BufferAccess> accesses;
  for (Value view : views.resolve(buffer)) {
    for (OpOperand &use : view.getUses()) {
      Operation *user = use.getOwner();
      // Lowered code reaches unsigned and bool buffers through these.
      if (isa<UnrealizedConversionCastOp>(user)) {
        for (Value cast : user->getResults())
          accesses.append(get(cast));
      }
      if (isa<memref::DeallocOp>(user) || isMemoryEffectFree(user))
        continue;
      accesses.push_back(
          {&use, times.at(block.findAncestorOpInBlock(*user)), mayWrite(use)});
    }
  }
  llvm::sort(accesses, [](const BufferAccess &a, const BufferAccess &b) {
    return a.time < b.time;
  });
  return accesses;
}

bool BufferAccesses::isOnlyFreedDirectly(Value buffer) const {
  return llvm::none_of(views.resolve(buffer), [&](Value view) {
    return view != buffer &&
           llvm::any_of(view.getUsers(), llvm::IsaPred<memref::DeallocOp>);
  });
}

namespace {

/// Decides whether a write can spoil a read, if their buffers are the very same
/// elements.
class InPlaceChecker {
public:
  /// Both are in order of time. A write spoils no read that comes before it.
  bool areSafe(ArrayRef<BufferAccess> reads, ArrayRef<BufferAccess> writes) {
    for (const BufferAccess &write : writes) {
      for (const BufferAccess &read : llvm::reverse(reads)) {
        if (read.time < write.time)
          break;
        if (!isSafe(read, write))
          return false;
      }
    }
    return true;
  }

private:
  bool isSafe(const BufferAccess &read, const BufferAccess &write) {
    if (read.time != write.time)
      return false;
    // Within one op, both must be direct operands of a fusion that runs once.
    auto fusion = dyn_cast<FusionOp>(read.use->getOwner());
    if (!fusion || !isa<func::FuncOp>(fusion->getParentOp()) ||
        !isa<BlockArgument>(read.use->get()) ||
        !isa<BlockArgument>(write.use->get()))
      return false;
    auto [entry, isNew] = graphs.try_emplace(fusion);
    if (isNew) {
      // The lowering reports a fusion that has no graph.
      ScopedDiagnosticHandler silence(fusion.getContext(), [](Diagnostic &) {});
      entry->second = KernelGraph::build(fusion);
    }
    return succeeded(entry->second) &&
           entry->second->mayUpdateInPlace(read.use->getOperandNumber(),
                                           write.use->getOperandNumber() -
                                               fusion.getNumDpsInputs());
  }

  DenseMap<Operation *, FailureOr<KernelGraph>> graphs;
};

} // namespace

static bool canBeSameElements(Value a, Value b) {
  auto aType = cast<BaseMemRefType>(a.getType());
  auto bType = cast<BaseMemRefType>(b.getType());
  DataLayout layout;
  return succeeded(verifyCompatibleShape(aType, bType)) &&
         layout.getTypeSize(aType.getElementType()) ==
             layout.getTypeSize(bType.getElementType());
}

void mlir::mgb::markWrittenArguments(func::FuncOp function,
                                     const BufferAccesses &accesses) {
  using Buffer = std::pair<BlockArgument, SmallVector<BufferAccess>>;
  SmallVector<Buffer> inputs, outputs;
  for (BlockArgument argument : function.getArguments()) {
    if (!isa<MemRefType>(argument.getType()))
      continue;
    SmallVector<BufferAccess> all = accesses.get(argument);
    auto writes = llvm::filter_to_vector(
        all, [](const BufferAccess &access) { return access.writes; });
    if (writes.empty() &&
        !function.getArgAttr(argument.getArgNumber(), kResultAttrName))
      inputs.emplace_back(argument, std::move(all));
    else
      outputs.emplace_back(argument, std::move(writes));
  }

  // To list every safe pair would take quadratic time and space. Past this
  // many, only the inputs that an output's first writer is the last to read are
  // tried. Others get copied.
  constexpr size_t kMaxPairs = 1 << 16;
  DenseMap<Operation *, SmallVector<const Buffer *>> inputsOf;
  bool triesAll = inputs.size() * outputs.size() <= kMaxPairs;
  auto getKey = [&](const BufferAccess &access) {
    return triesAll ? nullptr : access.use->getOwner();
  };
  for (const Buffer &input : inputs) {
    if (triesAll)
      inputsOf[nullptr].push_back(&input);
    else if (!input.second.empty())
      inputsOf[getKey(input.second.back())].push_back(&input);
  }

  InPlaceChecker checker;
  SmallVector<DictionaryAttr> attrs;
  function.getAllArgAttrs(attrs);
  for (const auto &[output, writes] : outputs) {
    SmallVector<int64_t> inPlace;
    for (const Buffer *input :
         inputsOf[writes.empty() ? nullptr : getKey(writes.front())]) {
      if (canBeSameElements(input->first, output) &&
          checker.areSafe(input->second, writes))
        inPlace.push_back(input->first.getArgNumber());
    }
    NamedAttrList marks(attrs[output.getArgNumber()]);
    marks.set(kWrittenAttrName,
              DenseI64ArrayAttr::get(function.getContext(), inPlace));
    attrs[output.getArgNumber()] = marks.getDictionary(function.getContext());
  }
  function.setAllArgAttrs(attrs);
}
