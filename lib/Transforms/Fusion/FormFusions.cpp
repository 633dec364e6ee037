//===- FormFusions.cpp - Group operators into fusions ---------------------===//
//
// One walk from the end of a block to its start. By the time that an operator
// is reached, all of its users have groups, and each has said how it reads the
// result. The operator joins the earliest of them, or starts a group.
//
// A group runs at its last operator, and never moves past a user of one of its
// outputs. So groups cannot form a cycle, and no other op needs to move.
//
//===----------------------------------------------------------------------===//

#include "../Buffers.h"
#include "Group.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/MapVector.h"

#include <deque>

namespace mlir::mgb {
#define GEN_PASS_DEF_FORMFUSIONSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

/// A chain of views is copied into each group that reads it, up to this length.
static constexpr unsigned kMaxCopyDepth = 8;

/// How many earlier readers of a value each one tries to merge with.
static constexpr size_t kMergeAttempts = 4;

static void remarkOnCut(Location loc, StringRef decision, StringRef reason) {
  remark::missed(loc, remark::RemarkOpts::name(decision).category("mgb-fuse"))
      << remark::reason("{0}", reason);
}

/// Whether `op` is one instruction on one array that is in memory anyway, and
/// on smaller ones, as `x - mean` is. Reading that is as cheap as reading a
/// result.
static bool isCheapOnMemory(Operator op) {
  if (!isa<ElemwiseOp, TypeCvtOp>(op) || getElementCost(op) > 1)
    return false;
  Value large;
  for (Value array : op.getArrays()) {
    if (getShape(array) != getShape(op.getResult()))
      continue;
    if (large && large != array)
      return false;
    large = array;
  }
  for (unsigned depth = 0; large && depth < kMaxCopyDepth; ++depth) {
    auto producer = large.getDefiningOp<Operator>();
    if (!producer || !producer.isView())
      return !producer;
    large = producer.getArrays().front();
  }
  return false;
}

/// Whether `op` costs nothing to repeat in each kernel that needs it.
static bool isFreeToCopy(Operator op) {
  return op.isView() || isa<IotaOp>(op) || isCheapOnMemory(op) ||
         (getShape(op.getResult()).empty() && !getRowReduction(op));
}

namespace {

class BlockFuser {
public:
  BlockFuser(Block &block, bool alone, FusionLimits limits)
      : block(block), alone(alone), limits(limits),
        ops(llvm::make_pointer_range(block)),
        shapes(block.getParentOp()->getContext()) {}

  void run();

private:
  using GroupId = unsigned;

  /// One way in which a group reads a value.
  struct Use {
    GroupId group;
    Access access;
    /// How many ops just after this use were copied into several groups.
    unsigned copyDepth;
    /// Whether a gather looks the element up.
    bool isGathered;
  };

  /// All the ways in which a group reads a value.
  struct Reader {
    GroupId group;
    SmallVector<Access, 1> accesses;
    unsigned copyDepth = 0;
    bool isGathered = false;
  };

  /// Where the dimensions of an absorbed group went.
  struct Merger {
    GroupId into;
    AffineExprs dims;
  };

  void analyze();
  void findDeadlines();
  size_t getDeadline(Value result) const {
    return deadlines.lookup_or(result, ops.size());
  }
  void place(Operator op, size_t position);
  Refusal tryToJoin(Operator op, const Reader &reader,
                    std::optional<size_t> firstOtherUse);
  void recordOperandUses(Operator op, const Reader &reader);
  SmallVector<Reader> getReaders(Value value);
  void mergeReaders(Value value);
  Refusal tryToMerge(const Reader &first, const Reader &second, Value value);
  std::optional<size_t> getFirstForeignUse(Value value) const;

  Block &block;
  bool alone;
  FusionLimits limits;
  SmallVector<Operation *> ops;
  SymbolicShapes shapes;
  DenseMap<Operation *, size_t> positions;
  /// For each position, how many ops that write memory come before it.
  SmallVector<unsigned> writesBefore;
  DenseSet<Value> followsReduction;
  DenseMap<Value, size_t> deadlines;
  std::deque<Group> groups;
  DenseMap<GroupId, Merger> mergers;
  llvm::MapVector<Value, SmallVector<Use, 1>> uses;
};

} // namespace

void BlockFuser::analyze() {
  unsigned writes = 0;
  for (auto [position, operation] : llvm::enumerate(ops)) {
    positions[operation] = position;
    writesBefore.push_back(writes);
    shapes.visit(operation);
    auto op = dyn_cast<Operator>(operation);
    if (!op) {
      writes += mayAffectBuffers<MemoryEffects::Write, MemoryEffects::Free>(
          operation);
      continue;
    }
    shapes.assume(op.getRequirements(shapes));
    auto getSize = [&](Value array) {
      return shapes.canonicalize(
          multiply(shapes.getExtents(array), op.getContext()));
    };
    if (getRowReduction(op) || llvm::any_of(op.getArrays(), [&](Value array) {
          return followsReduction.contains(array) &&
                 getSize(array) == getSize(op.getResult());
        }))
      followsReduction.insert(op.getResult());
  }
}

/// A slice can be replaced in place only once the old array is dead. So a value
/// that comes before that, and derives from the array, must be computed by
/// then.
void BlockFuser::findDeadlines() {
  DenseMap<Value, size_t> overwrites;
  for (auto insert : block.getOps<tensor::InsertSliceOp>())
    overwrites[insert.getDest()] = positions[insert];
  if (overwrites.empty())
    return;
  for (Operator op : block.getOps<Operator>()) {
    size_t earliest = ops.size();
    for (Value array : op.getArrays()) {
      for (size_t deadline : {overwrites.lookup(array), getDeadline(array)}) {
        if (deadline > positions[op])
          earliest = std::min(earliest, deadline);
      }
    }
    deadlines[op.getResult()] = earliest;
  }
}

/// The position of the first user that needs `value` in memory whatever its
/// group: any op but an operator of this block, or a wide concat.
std::optional<size_t> BlockFuser::getFirstForeignUse(Value value) const {
  std::optional<size_t> first;
  for (Operation *user : value.getUsers()) {
    if (isa<Operator>(user) && user->getBlock() == &block &&
        !isWideConcat(user))
      continue;
    size_t position =
        positions.lookup_or(block.findAncestorOpInBlock(*user), ops.size());
    first = std::min(first.value_or(position), position);
  }
  return first;
}

/// The groups that read `value`, earliest first.
SmallVector<BlockFuser::Reader> BlockFuser::getReaders(Value value) {
  auto *entry = uses.find(value);
  if (entry == uses.end())
    return {};

  llvm::SmallMapVector<GroupId, Reader, 2> byGroup;
  llvm::SmallDenseSet<std::pair<GroupId, Access>, 2> seen;
  for (Use &use : entry->second) {
    for (auto merger = mergers.find(use.group); merger != mergers.end();
         merger = mergers.find(use.group)) {
      use.group = merger->second.into;
      use.access = use.access.map([&](AffineExpr expr) {
        return normalize(expr.replaceDims(merger->second.dims));
      });
    }
    Reader &reader = byGroup[use.group];
    reader.group = use.group;
    reader.copyDepth = std::max(reader.copyDepth, use.copyDepth);
    reader.isGathered |= use.isGathered;
    if (seen.insert({use.group, use.access}).second)
      reader.accesses.push_back(use.access);
  }

  auto readers = llvm::to_vector(llvm::make_second_range(byGroup));
  llvm::sort(readers, [&](const Reader &lhs, const Reader &rhs) {
    return groups[lhs.group].position < groups[rhs.group].position;
  });
  return readers;
}

Refusal BlockFuser::tryToMerge(const Reader &first, const Reader &second,
                               Value value) {
  if (writesBefore[groups[first.group].position] !=
      writesBefore[groups[second.group].position])
    return "an op between them writes memory";

  Refusal refusal;
  for (auto [into, from] : {std::pair(&first, &second), {&second, &first}}) {
    AffineExprs dims;
    refusal = groups[into->group].absorb(
        groups[from->group], into->accesses.front(), from->accesses.front(),
        followsReduction.contains(value), dims);
    if (!refusal) {
      mergers[from->group] = {into->group, dims};
      break;
    }
  }
  return refusal;
}

/// Merges groups that read `value`, so that it is read or computed only once.
void BlockFuser::mergeReaders(Value value) {
  if (alone || (getShape(value).empty() && !followsReduction.contains(value)))
    return;
  SmallVector<Reader> survivors;
  for (Reader &reader : getReaders(value)) {
    Refusal refusal;
    auto recent = MutableArrayRef(survivors).take_back(kMergeAttempts);
    auto partner = llvm::find_if(llvm::reverse(recent), [&](Reader &earlier) {
      refusal = tryToMerge(earlier, reader, value);
      return !refusal;
    });
    if (partner == recent.rend()) {
      if (refusal)
        remarkOnCut(ops[groups[reader.group].position]->getLoc(),
                    "NotMergedWithSibling", *refusal);
      survivors.push_back(std::move(reader));
    } else if (mergers.contains(partner->group)) {
      *partner = std::move(reader);
    }
  }
}

void BlockFuser::recordOperandUses(Operator op, const Reader &reader) {
  if (isWideConcat(op))
    return;
  AffineExprs rowIndex = groups[reader.group].getRowIndex(op.getContext());
  for (auto [operand, array] : llvm::enumerate(op.getArrays())) {
    if (array.getDefiningOp<SconstOp>())
      continue;
    for (const Access &access : reader.accesses)
      uses[array].push_back(
          {reader.group,
           getOperandAccess(op, operand, access, rowIndex, shapes),
           reader.copyDepth,
           reader.isGathered || isGatheredOperand(op, operand)});
  }
}

Refusal BlockFuser::tryToJoin(Operator op, const Reader &reader,
                              std::optional<size_t> firstOtherUse) {
  Group &group = groups[reader.group];
  if (writesBefore[positions[op]] != writesBefore[group.position])
    return "an op in between writes memory";
  size_t deadline = getDeadline(op.getResult());
  if (deadline < group.position)
    return "what it reads is overwritten before the kernel runs";
  if (reader.isGathered && !GatherOp::canReadThrough(op))
    return "a gather reads the result";
  Refusal refusal = group.admit({op, reader.accesses,
                                 followsReduction.contains(op.getResult()),
                                 isCheapOnMemory(op), firstOtherUse},
                                shapes);
  if (refusal)
    return refusal;
  group.firstUse = std::min(group.firstUse, deadline);
  recordOperandUses(op, reader);
  return std::nullopt;
}

void BlockFuser::place(Operator op, size_t position) {
  Value result = op.getResult();
  mergeReaders(result);
  SmallVector<Reader> readers = getReaders(result);
  std::optional<size_t> firstUse = getFirstForeignUse(result);
  auto needInMemory = [&](const Reader &reader) {
    size_t use = groups[reader.group].position;
    firstUse = std::min(firstUse.value_or(use), use);
  };

  bool isShared = readers.size() > 1 || firstUse;
  bool isCopied = isFreeToCopy(op) && llvm::all_of(readers, [](Reader &reader) {
                    return reader.copyDepth < kMaxCopyDepth;
                  });
  if (alone) {
    llvm::for_each(readers, needInMemory);
  } else {
    // In reverse, so that the earliest reader knows of all the other uses.
    for (Reader &reader : llvm::reverse(readers)) {
      bool isEarliest = &reader == readers.begin();
      reader.copyDepth = isCopied ? reader.copyDepth + (isShared ? 1 : 0) : 0;
      Refusal refusal =
          "an earlier kernel computes the result, and they cannot merge";
      if (isEarliest && firstUse) {
        refusal = tryToJoin(op, reader, firstUse);
        if (!refusal)
          return;
      }
      if (isCopied || (isEarliest && !firstUse))
        refusal = tryToJoin(op, reader, std::nullopt);
      if (refusal) {
        remarkOnCut(op.getLoc(), "NotFusedIntoUser", *refusal);
        needInMemory(reader);
        // Merging with a group that has a copy of the op would undo the cut.
        if (isCopied)
          groups[reader.group].firstUse = 0;
      }
    }
  }
  if (!firstUse)
    return;

  const Group &group = groups.emplace_back(
      op, position, std::min(*firstUse, getDeadline(result)), limits, shapes);
  recordOperandUses(op, {static_cast<GroupId>(groups.size() - 1),
                         {Access{group.outputs.front().index, {}}}});
}

void BlockFuser::run() {
  analyze();
  findDeadlines();
  for (size_t position : llvm::reverse(llvm::seq(ops.size()))) {
    if (auto op = dyn_cast<Operator>(ops[position]))
      place(op, position);
  }
  for (Value value : llvm::make_first_range(uses)) {
    auto op = value.getDefiningOp<Operator>();
    if (!op || op->getBlock() != &block)
      mergeReaders(value);
  }

  SmallVector<Group *> survivors;
  for (auto [id, group] : llvm::enumerate(groups)) {
    if (!mergers.contains(id))
      survivors.push_back(&group);
  }
  llvm::sort(survivors, [](const Group *lhs, const Group *rhs) {
    return lhs->position < rhs->position;
  });
  outlineGroups(survivors, ops, shapes);
}

namespace {
struct FormFusions : mgb::impl::FormFusionsPassBase<FormFusions> {
  using Base::Base;

  void runOnOperation() final {
    SmallVector<Block *> blocks;
    WalkResult result = getOperation().walk([&](Operator op) -> WalkResult {
      if (!isMemoryEffectFree(op))
        return op.emitOpError("is in buffer form: run --mgb-import-buffers");
      if (!isa<FusionOp>(op->getParentOp()))
        blocks.push_back(op->getBlock());
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    for (Block *block : llvm::SetVector<Block *>(blocks.begin(), blocks.end()))
      BlockFuser(*block, alone, {reductions, maxInputs, maxOutputs}).run();
  }
};
} // namespace
