//===- Statements.h - Kernels and loops as forms with numbers ---*- C++ -*-===//

#ifndef MGB_LIB_TRANSFORMS_REPEATS_STATEMENTS_H
#define MGB_LIB_TRANSFORMS_REPEATS_STATEMENTS_H

#include "Mgb/Analysis/Equivalence.h"
#include "mlir/IR/Builders.h"

#include <map>

namespace mlir::mgb {

/// A fusion or a call on memrefs, or a loop of statements. Two of one form
/// differ only in their numbers.
struct Statement {
  unsigned form;
  /// Of an op: its integer constants, and those in the views of its buffers.
  /// Of a loop: the count of its turns, the numbers of the first turn, and what
  /// each turn adds to them.
  SmallVector<int64_t> numbers;
};

/// What a turn adds to a number. It wraps, as the loop's arithmetic does.
inline int64_t getStep(int64_t from, int64_t to) {
  return static_cast<int64_t>(static_cast<uint64_t>(to) - from);
}

/// The forms of one block's statements.
class Forms {
public:
  static bool isStatement(Operation *op);

  /// `op` must outlive every use of its form.
  Statement describe(Operation *op);
  /// The loop whose first two turns are these.
  Statement describeLoop(int64_t turns, ArrayRef<Statement> first,
                         ArrayRef<Statement> second);

  void emit(OpBuilder &builder, const Statement &statement) const;

private:
  struct Form {
    /// For a loop, the first op within it.
    Operation *op;
    SmallVector<unsigned> body;
    size_t numNumbers;
  };

  unsigned intern(std::vector<uintptr_t> key, Form form);
  void emit(OpBuilder &builder, const Form &form,
            ArrayRef<OpFoldResult> numbers) const;

  SmallVector<Form> forms;
  std::map<std::vector<uintptr_t>, unsigned> known;
  KernelMap<unsigned> kernels;
};

} // namespace mlir::mgb

#endif // MGB_LIB_TRANSFORMS_REPEATS_STATEMENTS_H
