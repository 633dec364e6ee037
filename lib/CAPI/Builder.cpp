//===- Builder.cpp - C API that builds a function of operators ------------===//

#include "Mgb/CAPI/Builder.h"

#include "Mgb/Conversion/DLPack.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Jit/Specialize.h"
#include "Mgb/Transforms/Grad.h"
#include "Status.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;
using bufferization::BufferizationDialect;

static ArrayRef<int64_t> unwrap(MgbIntegers integers) {
  return {integers.data, integers.size};
}

static Value unwrap(MgbValue *value) {
  return Value::getFromOpaquePointer(value);
}

/// A context takes far longer to make than a small graph, but never forgets a
/// type. So each serves many builders, and is then let go.
static std::shared_ptr<MLIRContext> getContext() {
  constexpr unsigned kBuildersPerContext = 4096;
  thread_local std::shared_ptr<MLIRContext> context;
  thread_local unsigned uses = 0;
  if (uses++ % kBuildersPerContext == 0) {
    context = std::make_shared<MLIRContext>(MLIRContext::Threading::DISABLED);
    context->loadDialect<MgbDialect, func::FuncDialect, scf::SCFDialect>();
    context->printOpOnDiagnostic(false);
  }
  return context;
}

namespace {

/// All that each `grad` node gives, by the first.
using Gradients = DenseMap<Value, SmallVector<Value>>;

/// Adds one node to the end of a function.
class NodeBuilder {
public:
  NodeBuilder(func::FuncOp function, Gradients &gradients, const MgbNode &node)
      : function(function), gradients(gradients),
        builder(OpBuilder::atBlockEnd(&function.front())),
        loc(builder.getUnknownLoc()), name(node.name), mode(node.mode),
        attributes(unwrap(node.attributes)), numbers(unwrap(node.numbers)) {
    if (node.file)
      loc = FileLineColLoc::get(builder.getContext(), node.file, node.line, 0);
    if (node.elementType)
      elementType = parseType(node.elementType, builder.getContext());
    for (MgbValue *operand : ArrayRef(node.operands, node.numOperands))
      operands.push_back(unwrap(operand));
  }

  /// The node's result, which may be null.
  FailureOr<Value> build();

private:
  Value addArgument();
  Operation *createOp();
  Operation *createOperator();
  Operation *createArray();
  Operation *createAffine();
  Operation *createCall();
  Operation *createCopy(Value value);
  Operation *createGradients();
  FailureOr<Value> getResult();
  ExternOp declare();
  TypedAttr getConstant(int64_t number);

  /// Verifies first, since only a valid operator can tell its extents.
  template <typename OpT, typename... Args>
  Operation *infer(Type resultElementType, Args &&...args);

  func::FuncOp function;
  Gradients &gradients;
  OpBuilder builder;
  Location loc;
  StringRef name;
  StringRef mode;
  Type elementType;
  SmallVector<Value> operands;
  ArrayRef<int64_t> attributes;
  ArrayRef<int64_t> numbers;
};

} // namespace

template <typename OpT, typename... Args>
Operation *NodeBuilder::infer(Type resultElementType, Args &&...args) {
  auto unfinished = OpT::create(
      builder, loc, RankedTensorType::get({}, resultElementType), args...);
  LogicalResult isValid =
      success(succeeded(unfinished.verifyInvariantsImpl()) &&
              succeeded(unfinished.verify()));
  unfinished.erase();
  if (failed(isValid))
    return nullptr;
  return createInferred<OpT>(builder, loc, resultElementType, args...);
}

Value NodeBuilder::addArgument() {
  MemRefLayoutAttrInterface layout;
  if (!attributes.empty())
    layout = StridedLayoutAttr::get(builder.getContext(), 0, attributes);
  Type type = elementType;
  if (name == "tensor")
    type = RankedTensorType::get(numbers, elementType);
  else if (name == "memref")
    type = MemRefType::get(numbers, elementType, layout);

  NamedAttrList argumentAttributes;
  if (layout && name == "tensor")
    argumentAttributes.set(BufferizationDialect::kBufferLayoutAttrName, layout);
  unsigned position = function.getNumArguments();
  (void)function.insertArgument(
      position, type, argumentAttributes.getDictionary(builder.getContext()),
      loc);
  return function.getArgument(position);
}

TypedAttr NodeBuilder::getConstant(int64_t number) {
  APInt bits = APInt(64, number, /*isSigned=*/true)
                   .trunc(elementType.getIntOrFloatBitWidth());
  if (auto type = dyn_cast<FloatType>(elementType))
    return FloatAttr::get(type, APFloat(type.getFloatSemantics(), bits));
  return IntegerAttr::get(elementType, bits);
}

Operation *NodeBuilder::createArray() {
  if (llvm::any_of(attributes, [](int64_t extent) { return extent < 0; }) ||
      ShapedType::getNumElements(attributes) != int64_t(numbers.size())) {
    emitError(loc, "a constant must have a number for each element");
    return nullptr;
  }
  SmallVector<Attribute> elements;
  for (int64_t number : numbers)
    elements.push_back(getConstant(number));
  auto type = RankedTensorType::get(attributes, elementType);
  return arith::ConstantOp::create(builder, loc,
                                   DenseElementsAttr::get(type, elements));
}

Operation *NodeBuilder::createAffine() {
  auto map = dyn_cast_if_present<AffineMapAttr>(
      parseAttribute(("affine_map<" + mode + ">").str(), builder.getContext()));
  if (!map || map.getValue().getNumResults() != 1 ||
      map.getValue().getNumInputs() != operands.size()) {
    emitError(loc, "an affine node needs a map from its operands to one value");
    return nullptr;
  }
  auto apply =
      affine::AffineApplyOp::create(builder, loc, map.getValue(), operands);
  if (!elementType)
    return apply;
  return arith::IndexCastOp::create(builder, loc, elementType, apply);
}

Operation *NodeBuilder::createOperator() {
  Value input = operands.front();
  ValueRange indices = ValueRange(operands).drop_front();
  Type kept = getElementTypeOrSelf(input);
  if (std::optional<Mode> known = symbolizeMode(mode);
      known && name == "Elemwise")
    return infer<ElemwiseOp>(ElemwiseOp::getModeInfo(*known).isPredicate
                                 ? builder.getI1Type()
                                 : getElementTypeOrSelf(operands.back()),
                             *known, operands);
  if (std::optional<ReduceMode> known = symbolizeReduceMode(mode);
      known && name == "Reduce") {
    bool isPosition =
        known == ReduceMode::ARGMIN || known == ReduceMode::ARGMAX;
    return infer<ReduceOp>(isPosition ? builder.getI64Type() : kept, *known,
                           input, attributes, /*keepdim=*/true);
  }
  if (name == "TypeCvt" && elementType)
    return infer<TypeCvtOp>(elementType, input, TypeAttr(), IntegerAttr());
  if (name == "Dimshuffle")
    return infer<DimshuffleOp>(
        kept, input,
        builder.getI32ArrayAttr(llvm::to_vector_of<int32_t>(attributes)));
  if (name == "Broadcast")
    return infer<BroadcastOp>(kept, input, indices, numbers);
  if (name == "Reshape")
    return infer<ReshapeOp>(kept, input, indices, numbers);
  if (name == "Concat" && attributes.size() == 1)
    return infer<ConcatOp>(kept, operands, attributes.front());
  if (name == "Gather")
    return infer<GatherOp>(kept, input, indices, attributes);

  ArrayRef<int64_t> offsets = numbers.take_front(attributes.size());
  ArrayRef<int64_t> sizes = numbers.drop_front(offsets.size());
  auto split = [&](ValueRange values) {
    size_t count = std::min<size_t>(
        llvm::count_if(offsets, ShapedType::isDynamic), values.size());
    return std::pair(values.take_front(count), values.drop_front(count));
  };
  if (name == "Subtensor") {
    auto [dynamicOffsets, dynamicSizes] = split(indices);
    return infer<SubtensorOp>(kept, input, dynamicOffsets, dynamicSizes,
                              ValueRange(), offsets, sizes, attributes);
  }
  if (name == "SetSubtensor" && operands.size() > 1) {
    auto [dynamicOffsets, dynamicSizes] = split(indices.drop_front());
    return infer<SetSubtensorOp>(kept, input, operands[1], dynamicOffsets,
                                 dynamicSizes, offsets, sizes, attributes);
  }
  emitError(loc) << "'" << name << "' is no operator, or has a wrong mode or "
                 << "attribute";
  return nullptr;
}

/// Adds the prototype that `mode` spells, unless the module has it.
ExternOp NodeBuilder::declare() {
  Block block;
  if (failed(parseSourceString(mode, &block,
                               ParserConfig(builder.getContext(),
                                            /*verifyAfterParse=*/false))))
    return {};
  auto parsed = llvm::hasSingleElement(block)
                    ? dyn_cast<ExternOp>(block.front())
                    : ExternOp();
  if (!parsed) {
    emitError(loc, "a call requires one mgb.extern as its mode");
    return {};
  }
  parsed->setLoc(loc);
  if (Operation *known = SymbolTable::lookupSymbolIn(function->getParentOp(),
                                                     parsed.getName())) {
    if (OperationEquivalence::isEquivalentTo(
            known, parsed, OperationEquivalence::IgnoreLocations))
      return cast<ExternOp>(known);
    emitError(loc, "@") << parsed.getName()
                        << " has two meanings in one function";
    return {};
  }
  parsed->moveBefore(function);
  if (succeeded(verify(parsed)))
    return parsed;
  parsed.erase();
  return {};
}

Operation *NodeBuilder::createCall() {
  ExternOp prototype = declare();
  if (!prototype)
    return nullptr;
  TypeRange declared = prototype.getFunctionType().getResults();
  auto call = mgb::CallOp::create(builder, loc, declared, prototype.getName(),
                                  operands, /*outputs=*/ValueRange());
  if (succeeded(call.verifyInputs(prototype))) {
    SymbolicShapes shapes(builder.getContext());
    SmallVector<AffineExprs> allExtents = call.getResultExtents(shapes);
    bool isShaped =
        !prototype.isScalar() ||
        llvm::any_of(call.getOperandTypes(), llvm::IsaPred<ShapedType>);
    for (auto [result, extents] :
         llvm::zip_equal(call.getResults(), allExtents)) {
      // The verifier reports a negative extent.
      auto shape = llvm::map_to_vector(extents, [](AffineExpr extent) {
        int64_t value = mgb::getConstant(extent).value_or(-1);
        return value < 0 ? ShapedType::kDynamic : value;
      });
      if (isShaped)
        result.setType(
            RankedTensorType::get(shape, getElementTypeOrSelf(result)));
    }
    SymbolTableCollection symbols;
    if (succeeded(call.verifySymbolUses(symbols)))
      return call;
  }
  call.erase();
  return nullptr;
}

Operation *NodeBuilder::createCopy(Value value) {
  auto axes = llvm::to_vector(llvm::seq<int32_t>(getShape(value).size()));
  return infer<DimshuffleOp>(getElementTypeOrSelf(value), value,
                             builder.getI32ArrayAttr(axes));
}

Operation *NodeBuilder::createGradients() {
  if (operands.size() < 3 || !llvm::all_of(operands, holdsFloats) ||
      !getShape(operands[1]).empty()) {
    emitError(loc, "a gradient requires a result, a scalar seed and an input, "
                   "all of floats");
    return nullptr;
  }
  FailureOr<SmallVector<Value>> all = differentiate(
      builder, operands[0], operands[1], ArrayRef(operands).drop_front(2));
  if (failed(all))
    return nullptr;
  // Unlike the gradient itself, the copy is no other node's result.
  builder.setInsertionPointAfterValue(all->front());
  Operation *first = createCopy(all->front());
  gradients[first->getResult(0)] = std::move(*all);
  return first;
}

FailureOr<Value> NodeBuilder::getResult() {
  ValueRange results;
  if (auto call = operands.front().getDefiningOp<mgb::CallOp>())
    results = call.getResults();
  else if (gradients.contains(operands.front()))
    results = gradients.at(operands.front());
  if (uint64_t(attributes.front()) >= results.size())
    return emitError(loc, "the operand's op has no such result");
  return results[attributes.front()];
}

Operation *NodeBuilder::createOp() {
  if (name == "call")
    return createCall();
  if (name == "return") {
    function.setType(builder.getFunctionType(function.getArgumentTypes(),
                                             ValueRange(operands).getTypes()));
    auto end = func::ReturnOp::create(builder, loc, operands);
    if (!gradients.empty())
      tidyGradients(function.front());
    return end;
  }
  if (name == "sconst" && elementType && isElementType(elementType) &&
      numbers.size() == 1)
    return SconstOp::create(builder, loc, elementType,
                            getConstant(numbers.front()));
  if (name == "constant" && elementType && isElementType(elementType))
    return createArray();
  if (name == "affine")
    return createAffine();
  if (name == "Iota" && elementType && isElementType(elementType) &&
      attributes.size() == 1)
    return infer<IotaOp>(elementType, operands, numbers, attributes.front());
  if (operands.empty()) {
    emitError(loc) << "'" << name << "' lacks an operand or an element type";
    return nullptr;
  }
  if (name == "grad")
    return createGradients();
  if (name == "stop_gradient") {
    Operation *copy = createCopy(operands.front());
    if (copy)
      copy->setAttr(kStopGradientAttrName, builder.getUnitAttr());
    return copy;
  }
  if (name == "assign")
    return AssignOp::create(builder, loc, TypeRange(), operands);
  if (name != "dim" || attributes.size() != 1)
    return createOperator();
  if (isa<MemRefType>(operands.front().getType()))
    return memref::DimOp::create(builder, loc, operands.front(), attributes[0]);
  return tensor::DimOp::create(builder, loc, operands.front(), attributes[0]);
}

FailureOr<Value> NodeBuilder::build() {
  if (elementType && getDLDataType(elementType) &&
      llvm::is_contained({"scalar", "tensor", "memref"}, name))
    return addArgument();
  if (name == "result" && operands.size() == 1 && attributes.size() == 1)
    return getResult();
  Operation *op = createOp();
  if (!op)
    return failure();
  if (failed(verify(op))) {
    op->erase();
    return failure();
  }
  return op->getNumResults() == 0 ? Value() : op->getResult(0);
}

struct MgbBuilder {
  std::shared_ptr<MLIRContext> context = getContext();
  OwningOpRef<ModuleOp> module =
      ModuleOp::create(UnknownLoc::get(context.get()));
  func::FuncOp function =
      func::FuncOp::create(UnknownLoc::get(context.get()), "main",
                           FunctionType::get(context.get(), {}, {}));
  Gradients gradients;
};

MgbBuilder *mgbBuilderCreate() {
  auto *builder = new MgbBuilder;
  builder->function.addEntryBlock();
  builder->module->push_back(builder->function);
  return builder;
}

void mgbBuilderDestroy(MgbBuilder *builder) { delete builder; }

MgbCode mgbBuilderAdd(MgbBuilder *builder, const MgbNode *node,
                      MgbValue **result, MgbStatus *status) {
  ScopedDiagnosticHandler handler(
      builder->context.get(), [&](Diagnostic &diagnostic) {
        std::string message = diagnostic.str();
        // What cannot be differentiated is an earlier node.
        if (auto place = dyn_cast<FileLineColLoc>(diagnostic.getLocation());
            place && StringRef(node->name) == "grad")
          message =
              llvm::formatv("{0}:{1}: {2}", place.getFilename().getValue(),
                            place.getLine(), message);
        setMessage(status, message);
      });
  FailureOr<Value> value =
      NodeBuilder(builder->function, builder->gradients, *node).build();
  if (failed(value))
    return MGB_INVALID_ARGUMENT;
  *result = static_cast<MgbValue *>(value->getAsOpaquePointer());
  return MGB_OK;
}

void mgbBuilderPrint(MgbBuilder *builder, int withLocations,
                     MgbTextCallback receive, void *user) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::interleave(
      llvm::make_pointer_range(*builder->module->getBody()), stream,
      [&](Operation *op) {
        op->print(stream, OpPrintingFlags()
                              .enableDebugInfo(withLocations != 0)
                              .useLocalScope()
                              .assumeVerified());
      },
      "\n");
  receive(user, text.data(), text.size());
}

void mgbKeepStaticStrides(MgbIntegers shape, int64_t *strides) {
  llvm::copy(getStaticStrides(unwrap(shape), {strides, shape.size}), strides);
}

DLDataType mgbValueGetElementType(MgbValue *value) {
  return *getDLDataType(getElementTypeOrSelf(unwrap(value)));
}

MgbIntegers mgbValueGetShape(MgbValue *value) {
  ArrayRef<int64_t> shape = getShape(unwrap(value));
  return {shape.data(), shape.size()};
}
