//===- Models.cpp - mgb's ops under One-Shot Bufferize --------------------===//

#include "../Checks.h"
#include "../Fusions.h"
#include "Mgb/Analysis/KernelGraph.h"
#include "Mgb/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::mgb;

/// Replaces `operation` by a fusion on tensors, which is bufferized in its
/// turn.
static LogicalResult fuseAlone(RewriterBase &rewriter, Operation *operation) {
  auto op = cast<Operator>(operation);
  if (!isMemoryEffectFree(op))
    return op.emitOpError("is in buffer form: run --mgb-import-buffers");
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  SymbolicShapes shapes(op.getContext());
  shapes.visit(op);
  SmallVector<Requirement> requirements = op.getRequirements(shapes);
  for (const Requirement &requirement : requirements) {
    if (requirement.evaluate() != true)
      emitCheck(builder, op, requirement, shapes);
  }
  shapes.assume(requirements);
  Value result = outlineAlone(builder, op, shapes);
  // The operator has promised a dense buffer, which tensor.empty does not.
  if (auto fusion = result.getDefiningOp<FusionOp>()) {
    auto empty = fusion.getOutputs().front().getDefiningOp<tensor::EmptyOp>();
    rewriter.setInsertionPoint(empty);
    rewriter.replaceOpWithNewOp<AllocTensorOp>(empty, empty.getType(),
                                               empty.getDynamicSizes());
  }
  rewriter.replaceOp(op, result);
  return success();
}

/// A buffer with the elements of `source`, in row-major order.
static Value makeDense(RewriterBase &rewriter, Location loc, Value source) {
  auto type = cast<MemRefType>(source.getType());
  if (type.getLayout().isIdentity())
    return source;
  Value copy = memref::AllocOp::create(
      rewriter, loc, memref::getMixedSizes(rewriter, loc, source),
      type.getElementType());
  memref::CopyOp::create(rewriter, loc, source, copy);
  return copy;
}

namespace {

struct FusionModel
    : DstBufferizableOpInterfaceExternalModel<FusionModel, FusionOp> {
  /// Outputs are written whole, so their old elements are never read.
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &) const {
    return !cast<FusionOp>(op).isDpsInit(&operand);
  }

  bool bufferizesToElementwiseAccess(Operation *op, const AnalysisState &,
                                     ArrayRef<OpOperand *> operands) const {
    auto fusion = cast<FusionOp>(op);
    FailureOr<KernelGraph> graph = KernelGraph::build(fusion);
    if (failed(graph))
      return false;
    SmallVector<unsigned> inputs;
    SmallVector<unsigned> outputs;
    for (OpOperand *operand : operands) {
      unsigned number = operand->getOperandNumber();
      if (fusion.isDpsInit(operand))
        outputs.push_back(number - fusion.getInputs().size());
      else
        inputs.push_back(number);
    }
    return outputs.size() == 1 && llvm::all_of(inputs, [&](unsigned input) {
             return graph->mayUpdateInPlace(input, outputs.front());
           });
  }

  /// The body is a description, and stays on tensors.
  bool hasTensorSemantics(Operation *op) const {
    return op->getNumResults() > 0;
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = *buffer;
    }
    auto fusion = FusionOp::create(rewriter, op->getLoc(), TypeRange(),
                                   operands, op->getAttrs());
    fusion.getRegion().takeBody(op->getRegion(0));
    replaceOpWithBufferizedValues(rewriter, op, fusion.getOutputs());
    return success();
  }
};

struct CallModel
    : BufferizableOpInterface::ExternalModel<CallModel, mgb::CallOp> {
  /// Negative for an input.
  static int64_t getOutputNumber(OpOperand &operand) {
    return int64_t(operand.getOperandNumber()) -
           int64_t(cast<mgb::CallOp>(operand.getOwner()).getInputs().size());
  }
  bool bufferizesToMemoryRead(Operation *, OpOperand &operand,
                              const AnalysisState &) const {
    return getOutputNumber(operand) < 0;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &operand,
                               const AnalysisState &) const {
    return getOutputNumber(operand) >= 0;
  }
  AliasingValueList getAliasingValues(Operation *op, OpOperand &operand,
                                      const AnalysisState &) const {
    int64_t output = getOutputNumber(operand);
    if (output < 0)
      return {};
    return {{op->getResult(output), BufferRelation::Equivalent}};
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto call = cast<mgb::CallOp>(op);
    if (call.getOutputs().empty())
      return call.emitOpError("has no outs: run --mgb-resolve-calls first");
    bool isStrided = call.getPrototype().getStrided();
    size_t numInputs = call.getInputs().size();
    SmallVector<Value> operands(op->getOperands());
    for (auto [number, operand] : llvm::enumerate(operands)) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = number < numInputs && !isStrided
                    ? makeDense(rewriter, op->getLoc(), *buffer)
                    : *buffer;
    }
    auto lowered = mgb::CallOp::create(rewriter, op->getLoc(), TypeRange(),
                                       operands, op->getAttrs());
    replaceOpWithBufferizedValues(rewriter, op, lowered.getOutputs());
    return success();
  }
};

/// An op in a fusion's body is passed over. An operator elsewhere becomes a
/// fusion of one, after the checks of its operands' extents.
template <typename OpT>
struct BodyModel : BufferizableOpInterface::ExternalModel<BodyModel<OpT>, OpT> {
  bool hasTensorSemantics(Operation *op) const {
    return !isa<FusionOp>(op->getParentOp()) &&
           bufferization::detail::defaultHasTensorSemantics(op);
  }
  bool bufferizesToAllocation(Operation *, Value) const { return true; }
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  AliasingValueList getAliasingValues(Operation *, OpOperand &,
                                      const AnalysisState &) const {
    return {};
  }
  LogicalResult resolveConflicts(Operation *, RewriterBase &,
                                 const AnalysisState &,
                                 const BufferizationState &) const {
    return success();
  }
  FailureOr<BufferLikeType> getBufferType(Operation *, Value value,
                                          const BufferizationOptions &,
                                          const BufferizationState &,
                                          SmallVector<Value> &) const {
    return cast<BufferLikeType>(getMemRefTypeWithStaticIdentityLayout(
        cast<TensorType>(value.getType())));
  }
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    return fuseAlone(rewriter, op);
  }
};

template <typename... OpTs>
void attachBodyModels(MLIRContext &context) {
  (OpTs::template attachInterface<BodyModel<OpTs>>(context), ...);
}

} // namespace

void mgb::registerBufferizationModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, MgbDialect *) {
    FusionOp::attachInterface<FusionModel>(*context);
    mgb::CallOp::attachInterface<CallModel>(*context);
    attachBodyModels<ApplyOp, BroadcastOp, ConcatOp, DimshuffleOp, ElemwiseOp,
                     GatherOp, IotaOp, ReduceOp, ReshapeOp, SetSubtensorOp,
                     SubtensorOp, TypeCvtOp, mgb::YieldOp>(*context);
  });
}
