//===- Traffic.h - The bytes that kernels move ------------------*- C++ -*-===//

#ifndef MGB_LIB_JIT_TRAFFIC_H
#define MGB_LIB_JIT_TRAFFIC_H

#include "Mgb/Dialect/Ops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <dlpack/dlpack.h>

namespace mlir::mgb {

/// Counts each element that a fusion on tensors uses once, however often it is
/// loaded. A count is missing if the examples do not settle it.
class Traffic {
public:
  Traffic(func::FuncOp function, ArrayRef<DLTensor> examples);

  std::optional<int64_t> getBytesRead(FusionOp fusion);
  std::optional<int64_t> getBytesWritten(FusionOp fusion);

private:
  void assume(BlockArgument argument, const DLTensor &example);
  void assumeAlike(Value value, Value source);
  void visit(Operation *op);
  std::optional<int64_t> getBytes(Value value);
  std::optional<int64_t> getBytesUsed(Value value);

  SymbolicShapes shapes;
};

} // namespace mlir::mgb

#endif // MGB_LIB_JIT_TRAFFIC_H
