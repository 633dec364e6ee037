//===- BodyConverter.h - A function's ops as C statements -------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_TOEMITC_BODYCONVERTER_H
#define MGB_LIB_CONVERSION_TOEMITC_BODYCONVERTER_H

#include "Buffer.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {

/// Emits a copy of each op in C. A dialect conversion would fold the ops, and
/// reads poorly where most values become several.
class BodyConverter {
public:
  BodyConverter(CBuilder &c, const SymbolTable &symbols)
      : c(c), symbols(symbols) {}

  /// Emits `op`, or all of a block but its terminator. Reports any failure.
  LogicalResult convert(Operation *op);
  LogicalResult convert(Block &block);

  /// Deals `parts` out to `values`.
  void bind(ValueRange values, ValueRange parts);
  Parts lookup(ValueRange values) const;

  /// Has a failed allocation reported to `value`, and then return.
  void setContext(Value value) { context = value; }

private:
  /// The parts of an op's results, or none if C cannot express the op.
  using Results = std::optional<Parts>;

  Value lookupScalar(Value value) const { return lookup(value).front(); }
  Buffer lookupBuffer(Value memref);

  Parts declareVariables(TypeRange types);
  void assign(ValueRange variables, ValueRange values);
  void bindToVariables(ValueRange values, ValueRange variables);
  LogicalResult convertInto(Block &block, ValueRange variables);
  LogicalResult convertFor(scf::ForOp loop);
  LogicalResult convertIf(scf::IfOp branch);
  LogicalResult convertWhile(scf::WhileOp loop);

  Results emitCall(func::CallOp call);
  Results emitMemoryOp(Operation *op);
  Results emitGpuOp(Operation *op);
  Results emitOp(Operation *op);

  CBuilder &c;
  const SymbolTable &symbols;
  DenseMap<Value, Parts> mapping;
  Value context;
};

/// The types of all the parts of values that have `types`.
SmallVector<Type> getAllPartTypes(TypeRange types);

/// Reports at `op` the first of `types` that C cannot hold.
LogicalResult checkTypes(const CBuilder &c, Operation *op, TypeRange types);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_TOEMITC_BODYCONVERTER_H
