//===- Expression.h - A function apart from its names -----------*- C++ -*-===//

#ifndef MGB_LIB_JIT_EXPRESSION_H
#define MGB_LIB_JIT_EXPRESSION_H

#include "Digest.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::mgb {

/// What a source comes to: what it computes, which others may share, and the
/// words that are its own.
struct Expression {
  /// Numbers the places of `function`, and drops the names of its operators, so
  /// that the code made from it serves every function with the same digest.
  static Expression extract(func::FuncOp function);

  std::string serialize() const;
  /// Gives nothing if fields are missing.
  static std::optional<Expression> deserialize(StringRef bytes);

  Digest digest;
  std::string name;
  /// The names of the external functions that it declares.
  std::vector<std::string> externals;
  /// See `numberPlaces`.
  std::vector<std::string> places;
};

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_EXPRESSION_H
