//===- RollLoops.cpp - Runs of kernels that repeat, as loops --------------===//
//
// A front end that traces unrolls its loops. Rolled again, they cost the later
// stages, and LLVM above all, no more than their bodies do.
//
//===----------------------------------------------------------------------===//

#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Passes.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Statements.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_ROLLLOOPSPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

// These keep the search linear: the statements in a turn, and how often the
// form of its first one may come up within it.
static constexpr size_t kMaxPeriod = 256;
static constexpr unsigned kMaxCandidates = 16;

/// How many turns of `period` statements `run` starts with.
static size_t countTurns(ArrayRef<Statement> run, size_t period) {
  auto continues = [&](size_t position) {
    const Statement &last = run[position - period];
    if (run[position].form != last.form)
      return false;
    return position < 2 * period ||
           llvm::all_of(
               llvm::zip_equal(run[position - 2 * period].numbers, last.numbers,
                               run[position].numbers),
               [](auto numbers) {
                 auto [first, second, third] = numbers;
                 return getStep(first, second) == getStep(second, third);
               });
  };
  size_t end = period;
  while (end < run.size() && continues(end))
    ++end;
  return end / period;
}

namespace {

/// Rolls a run of ops that have only pure ones between them.
class Roller {
public:
  Roller(ArrayRef<Operation *> ops, unsigned minTurns)
      : ops(ops), minTurns(std::max(minTurns, 2u)) {}

  void run();

private:
  std::pair<size_t, size_t> findLoop(ArrayRef<Statement> run) const;
  bool rollOneLevel();

  ArrayRef<Operation *> ops;
  unsigned minTurns;
  Forms forms;
  SmallVector<Statement, 0> statements;
  /// How many of `ops` each of the statements stands for.
  SmallVector<size_t> lengths;
};

} // namespace

/// The period and the turns of the longest loop that `run` starts with; or else
/// one turn of one statement.
std::pair<size_t, size_t> Roller::findLoop(ArrayRef<Statement> run) const {
  std::pair<size_t, size_t> best{1, 1};
  unsigned candidates = 0;
  size_t longest = std::min(kMaxPeriod, run.size() / minTurns);
  for (size_t period = 1; period <= longest && candidates < kMaxCandidates;
       ++period) {
    if (run[period].form != run.front().form)
      continue;
    ++candidates;
    size_t turns = countTurns(run, period);
    if (turns >= minTurns && period * turns > best.first * best.second)
      best = {period, turns};
  }
  return best;
}

bool Roller::rollOneLevel() {
  SmallVector<Statement, 0> rolled;
  SmallVector<size_t> rolledLengths;
  for (size_t position = 0; position < statements.size();) {
    ArrayRef<Statement> run = ArrayRef(statements).drop_front(position);
    auto [period, turns] = findLoop(run);
    rolled.push_back(
        turns == 1 ? run.front()
                   : forms.describeLoop(int64_t(turns), run.take_front(period),
                                        run.slice(period, period)));
    rolledLengths.push_back(
        llvm::sum_of(ArrayRef(lengths).slice(position, period * turns)));
    position += period * turns;
  }
  bool hasChanged = rolled.size() < statements.size();
  statements = std::move(rolled);
  lengths = std::move(rolledLengths);
  return hasChanged;
}

void Roller::run() {
  for (Operation *op : ops)
    statements.push_back(forms.describe(op));
  lengths.assign(ops.size(), 1);
  while (rollOneLevel()) {
  }

  SmallVector<Operation *> replaced;
  ArrayRef<Operation *> rest = ops;
  for (auto [statement, length] : llvm::zip_equal(statements, lengths)) {
    if (length > 1) {
      // All that any turn uses is known by the last.
      OpBuilder builder(rest[length - 1]);
      forms.emit(builder, statement);
      llvm::append_range(replaced, rest.take_front(length));
    }
    rest = rest.drop_front(length);
  }
  for (Operation *op : replaced)
    op->erase();
}

static void rollLoops(Block &block, unsigned minTurns) {
  if (llvm::count_if(llvm::make_pointer_range(block), Forms::isStatement) <
      minTurns)
    return;
  // The equal operands of different turns become one value.
  mergeEqualOps(block, [](Operation *op) { return op->getNumRegions() == 0; });

  SmallVector<SmallVector<Operation *>> runs(1);
  for (Operation &op : block) {
    if (Forms::isStatement(&op))
      runs.back().push_back(&op);
    else if (!isMemoryEffectFree(&op) && !runs.back().empty())
      runs.emplace_back();
  }
  for (ArrayRef<Operation *> run : runs)
    Roller(run, minTurns).run();
  eraseDeadOps(block);
}

namespace {
struct RollLoops : mgb::impl::RollLoopsPassBase<RollLoops> {
  using Base::Base;

  void runOnOperation() final {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      for (Block &block : function)
        rollLoops(block, minTurns);
    }
  }
};
} // namespace
