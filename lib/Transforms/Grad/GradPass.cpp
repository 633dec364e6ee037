//===- GradPass.cpp - Add each function's gradient ------------------------===//

#include "Mgb/Transforms/Grad.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_GRADPASS
#include "Mgb/Transforms/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

static InFlightDiagnostic refuse(func::FuncOp function) {
  return emitError(function.getLoc(), "cannot differentiate @")
         << function.getName() << ": ";
}

static LogicalResult checkForm(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return refuse(function) << "it must have a body of one block";
  if (llvm::any_of(function.getArgumentTypes(),
                   llvm::IsaPred<BaseMemRefType>) ||
      llvm::any_of(function.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return refuse(function) << "it must take and give tensors, not buffers";
  if (llvm::none_of(function.front().back().getOperands(), holdsFloats))
    return refuse(function) << "it has no float result";
  return success();
}

namespace {
struct Grad : mgb::impl::GradPassBase<Grad> {
  using Base::Base;

  void runOnOperation() final;
  FailureOr<SmallVector<Value>> getInputs(func::FuncOp forward);
  LogicalResult turnIntoGradient(func::FuncOp copy);
};
} // namespace

FailureOr<SmallVector<Value>> Grad::getInputs(func::FuncOp forward) {
  SmallVector<Value> inputs;
  for (unsigned position : wrt) {
    if (position >= forward.getNumArguments() ||
        !holdsFloats(forward.getArgument(position)))
      return refuse(forward) << "it has no float argument " << position;
    inputs.push_back(forward.getArgument(position));
  }
  if (wrt.empty())
    llvm::copy_if(forward.getArguments(), std::back_inserter(inputs),
                  holdsFloats);
  if (inputs.empty())
    return refuse(forward) << "it has no float argument";
  return inputs;
}

LogicalResult Grad::turnIntoGradient(func::FuncOp copy) {
  FailureOr<SmallVector<Value>> inputs = getInputs(copy);
  if (failed(inputs))
    return failure();
  Operation *terminator = copy.front().getTerminator();
  auto outputs = llvm::filter_to_vector(terminator->getOperands(), holdsFloats);
  for (Value output : outputs)
    (void)copy.insertArgument(copy.getNumArguments(), output.getType(),
                              DictionaryAttr(), output.getLoc());

  OpBuilder builder(terminator);
  FailureOr<SmallVector<Value>> gradients = differentiate(
      builder, outputs, copy.getArguments().take_back(outputs.size()), *inputs);
  if (failed(gradients))
    return failure();
  if (!keepResults)
    terminator->setOperands({});
  terminator->insertOperands(terminator->getNumOperands(), *gradients);
  copy.removeResAttrsAttr();
  copy.setType(builder.getFunctionType(copy.getArgumentTypes(),
                                       terminator->getOperandTypes()));
  tidyGradients(copy.front());
  return success();
}

void Grad::runOnOperation() {
  auto chosen = llvm::filter_to_vector(
      getOperation().getOps<func::FuncOp>(), [&](func::FuncOp candidate) {
        return function.empty() ? candidate.isPublic()
                                : candidate.getName() == function;
      });
  if (chosen.empty()) {
    emitError(getOperation().getLoc(), "the module has no ")
        << (function.empty() ? "public function" : "function @" + function)
        << " to differentiate";
    return signalPassFailure();
  }

  SymbolTable symbols(getOperation());
  for (func::FuncOp forward : chosen) {
    std::string name = (forward.getName() + "_grad").str();
    if (symbols.lookup(name)) {
      refuse(forward) << "the module has an @" << name << " already";
      return signalPassFailure();
    }
    if (failed(checkForm(forward)))
      return signalPassFailure();
    func::FuncOp copy = forward.clone();
    getOperation().insert(std::next(forward->getIterator()), copy);
    if (failed(turnIntoGradient(copy)))
      return signalPassFailure();
    copy.setName(name);
    copy.setPublic();
  }
}
