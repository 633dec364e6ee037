//===- LowerTensorCalls.cpp - Implement tensor external functions ---------===//

#include "../Arguments.h"
#include "../Constants.h"

#include "Mgb/Codegen/Callees.h"
#include "Mgb/Conversion/DLPack.h"
#include "Mgb/Conversion/MemRefParts.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Transforms/Places.h"
#include "Mgb/Transforms/Rewrites.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERTENSORCALLSPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Lowers the calls of one function.
class CallLowering {
public:
  CallLowering(func::FuncOp function, SymbolTable &symbols);

  LogicalResult lower(mgb::CallOp call, ExternOp prototype,
                      const Implementation &implementation);
  /// Returns from the function if the call has failed by the end of `op`.
  LogicalResult returnOnFailureAfter(Operation *op);

private:
  LogicalResult callEntry(mgb::CallOp call, const Implementation &entry);
  LogicalResult emitInPlace(mgb::CallOp call, ExternOp prototype,
                            const Implementation &implementation);
  /// Calls a function of Mgb/Runtime/External.h.
  FailureOr<Value> callHelper(Operation *user, StringRef name, Type result,
                              ValueRange arguments) {
    return callRuntime(builder, user, name, {"host"}, result, context,
                       arguments, symbols);
  }

  void fillTensor(Value tensors, size_t position, Value operand);
  Value allocate(size_t bytes);
  Value spill(ValueRange values);
  void store(Value value, Value base, size_t offset);
  template <typename T>
  Value constant(T value) {
    return LLVM::ConstantOp::create(
        builder, builder.getIntegerType(sizeof(T) * 8), int64_t(value));
  }

  func::FuncOp function;
  SymbolTable &symbols;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointerType;
  Value context;
};

} // namespace

CallLowering::CallLowering(func::FuncOp function, SymbolTable &symbols)
    : function(function), symbols(symbols),
      builder(ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                 &function.front())),
      converter(function.getContext()),
      pointerType(LLVM::LLVMPointerType::get(function.getContext())) {
  context = function->hasAttr(kShapesAttrName)
                ? getOrAppendContext(function)
                : LLVM::ZeroOp::create(builder, pointerType);
}

Value CallLowering::allocate(size_t bytes) {
  auto top =
      ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), &function.front());
  Type word = top.getI64Type();
  return LLVM::AllocaOp::create(
      top, pointerType, word,
      LLVM::ConstantOp::create(top, word, int64_t(llvm::divideCeil(bytes, 8))));
}

void CallLowering::store(Value value, Value base, size_t offset) {
  LLVM::StoreOp::create(builder, value,
                        LLVM::GEPOp::create(builder, pointerType,
                                            builder.getI8Type(), base,
                                            LLVM::GEPArg(int32_t(offset))));
}

/// The address of `values`, each at the start of 8 bytes.
Value CallLowering::spill(ValueRange values) {
  Value memory = allocate(values.size() * 8);
  for (auto [position, value] : llvm::enumerate(values))
    store(value, memory, position * 8);
  return memory;
}

void CallLowering::fillTensor(Value tensors, size_t position, Value operand) {
  Location loc = builder.getLoc();
  Value value =
      castTo(builder, converter.convertType(operand.getType()), operand);
  auto type = dyn_cast<MemRefType>(operand.getType());
  SmallVector<Value> shape, strides;
  Value data;
  if (type) {
    MemRefDescriptor descriptor(value);
    data = descriptor.bufferPtr(builder, loc, converter, type);
    for (unsigned axis : llvm::seq<unsigned>(type.getRank())) {
      shape.push_back(descriptor.size(builder, loc, axis));
      strides.push_back(descriptor.stride(builder, loc, axis));
    }
  } else if (value.getType().isInteger(1)) {
    data = spill({LLVM::ZExtOp::create(builder, builder.getI8Type(), value)});
  } else {
    data = spill(value);
  }

  auto set = [&](size_t member, Value field) {
    store(field, tensors, position * sizeof(DLTensor) + member);
  };
  DLDataType dtype = *getDLDataType(getElementTypeOrSelf(operand));
  set(offsetof(DLTensor, data), data);
  set(offsetof(DLTensor, device.device_type),
      constant<int32_t>(type ? 0 : kDLCPU));
  set(offsetof(DLTensor, device.device_id), constant<int32_t>(0));
  set(offsetof(DLTensor, ndim), constant<int32_t>(shape.size()));
  set(offsetof(DLTensor, dtype.code), constant(dtype.code));
  set(offsetof(DLTensor, dtype.bits), constant(dtype.bits));
  set(offsetof(DLTensor, dtype.lanes), constant(dtype.lanes));
  set(offsetof(DLTensor, shape), spill(shape));
  set(offsetof(DLTensor, strides), spill(strides));
  set(offsetof(DLTensor, byte_offset), constant<uint64_t>(0));
}

static std::string getCallName(mgb::CallOp call) {
  return ("@" + call.getCallee() + describePlace(call.getLoc())).str();
}

LogicalResult CallLowering::callEntry(mgb::CallOp call,
                                      const Implementation &entry) {
  FunctionType type = builder.getFunctionType(
      {pointerType, pointerType, pointerType}, builder.getI32Type());
  FailureOr<func::FuncOp> callee =
      declareCallee(call, call.getCallee(), entry, type, symbols);
  if (failed(callee))
    return failure();
  Value tensors = allocate(call.getNumOperands() * sizeof(DLTensor));
  for (auto [position, operand] : llvm::enumerate(call.getOperands()))
    fillTensor(tensors, position, operand);
  return callHelper(
      call, "call_external", {},
      {emitString(builder, getCallName(call), symbols),
       func::ConstantOp::create(builder, type, SymbolRefAttr::get(*callee)),
       tensors, constant<int64_t>(call.getInputs().size()),
       constant<int64_t>(call.getOutputs().size())});
}

LogicalResult CallLowering::emitInPlace(mgb::CallOp call, ExternOp prototype,
                                        const Implementation &implementation) {
  if (prototype.getStrided())
    return prototype.emitOpError("is strided, so cannot be implemented in IR");
  SmallVector<Value> arguments(call.getOperands());
  for (auto [argument, type] :
       llvm::zip_equal(arguments, prototype.getLoweredType(0).getInputs()))
    argument = isa<MemRefType>(type)
                   ? builder.createOrFold<memref::CastOp>(type, argument)
                   : castTo(builder, type, argument);
  Value status = implementation.emit(builder, arguments);
  Value hasFailed = arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                          status, constant<int32_t>(0));
  auto branch = scf::IfOp::create(builder, hasFailed, /*withElseRegion=*/false);
  builder.setInsertionPointToStart(branch.thenBlock());
  return callHelper(
      call, "fail", {},
      {constant<int32_t>(MGB_EXTERNAL_ERROR),
       emitString(builder, getCallName(call) + " failed with status", symbols),
       arith::ExtSIOp::create(builder, builder.getI64Type(), status)});
}

LogicalResult CallLowering::lower(mgb::CallOp call, ExternOp prototype,
                                  const Implementation &implementation) {
  if (call.getNumResults() != 0)
    return call.emitOpError("is on tensors: run --mgb-bufferize first");
  for (OpOperand &operand : call->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    bool takesStrides = prototype.getStrided() &&
                        operand.getOperandNumber() < call.getInputs().size();
    if (type && !type.getLayout().isIdentity() && !takesStrides)
      return call.emitOpError("requires operand ")
             << operand.getOperandNumber() << " to be dense, but it is "
             << type;
  }
  builder.setLoc(call.getLoc());
  builder.setInsertionPoint(call);
  return implementation.emit ? emitInPlace(call, prototype, implementation)
                             : callEntry(call, implementation);
}

LogicalResult CallLowering::returnOnFailureAfter(Operation *op) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPointAfter(op);
  FailureOr<Value> code = callHelper(op, "get_code", builder.getI32Type(), {});
  if (failed(code))
    return failure();
  auto isWell = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, *code,
                                      constant<int32_t>(MGB_OK));
  Block *before = op->getBlock();
  Block *after = before->splitBlock(std::next(isWell->getIterator()));
  Block *exit = builder.createBlock(after);
  for (auto dealloc : after->getOps<memref::DeallocOp>()) {
    if (dealloc.getMemref().getParentBlock() != after)
      builder.clone(*dealloc);
  }
  func::ReturnOp::create(builder);
  builder.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(builder, isWell, after, exit);
  return success();
}

namespace {
struct LowerTensorCalls
    : mgb::impl::LowerTensorCallsPassBase<LowerTensorCalls> {
  using Base::Base;

  /// On a GPU the function runs on the host, but needs to know the driver's
  /// pointers and streams.
  SmallVector<std::string> getCallBackends() {
    ModuleOp module = getOperation();
    if (!module->hasAttr(TargetAttr::kDeviceAttrName))
      return getBackends(getOrSetTarget(module));
    return {getBackends(getOrSetDevice(module), driver).front()};
  }

  LogicalResult lower(func::FuncOp function, const Prototypes &prototypes,
                      SymbolTable &symbols, bool hasEntries) {
    SmallVector<mgb::CallOp> calls;
    function.walk([&](mgb::CallOp call) { calls.push_back(call); });
    if (calls.empty())
      return success();
    if (hasEntries && !function->hasAttr(kShapesAttrName))
      return calls.front().emitOpError(
          "must be in a public function, whose entry can report its status: "
          "inline calls first");

    CallLowering lowering(function, symbols);
    llvm::SetVector<Operation *> outermost;
    for (mgb::CallOp call : calls) {
      ExternOp prototype = prototypes.lookup(call.getCallee());
      if (!prototype)
        return call.emitOpError("is not in loops yet: lower fusions first");
      FailureOr<Variants> variants = findVariants(
          call, prototype, getCallBackends(),
          [](const Implementation &variant) { return variant.lanes == 0; });
      if (failed(variants) ||
          failed(lowering.lower(call, prototype, variants->front())))
        return failure();
      outermost.insert(function.getBody().findAncestorOpInRegion(*call));
    }
    for (Operation *op : outermost) {
      if (hasEntries && failed(lowering.returnOnFailureAfter(op)))
        return failure();
    }
    for (mgb::CallOp call : calls)
      call.erase();
    return success();
  }

  void runOnOperation() final {
    ModuleOp module = getOperation();
    Prototypes prototypes(module, /*scalar=*/false);
    if (prototypes.empty())
      return markAllAnalysesPreserved();
    SymbolTable symbols(module);
    auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
    bool hasEntries = llvm::any_of(functions, [](func::FuncOp function) {
      return function->hasAttr(kShapesAttrName);
    });
    for (func::FuncOp function : functions) {
      if (failed(lower(function, prototypes, symbols, hasEntries)))
        return signalPassFailure();
    }
  }
};
} // namespace
