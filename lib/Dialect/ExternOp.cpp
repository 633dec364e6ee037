//===- ExternOp.cpp - Prototypes of external functions --------------------===//

#include "Mgb/Dialect/Externals.h"
#include "Mgb/Dialect/Ops.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::mgb;

static constexpr unsigned kMaxLanes = 64;

bool mgb::isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

StringRef mgb::findImplementationFault(StringRef backend, unsigned lanes,
                                       StringRef symbol, unsigned numOrigins) {
  if (backend.empty() || !llvm::all_of(backend, [](char c) {
        return llvm::isPrint(c) && c != ' ';
      }))
    return "requires the name of a backend";
  if (lanes == 1 || lanes > kMaxLanes || (lanes & (lanes - 1)) != 0)
    return "requires lanes to be a power of two from 2 to 64";
  if (!symbol.empty() && !isIdentifier(symbol))
    return "requires a symbol that is a C identifier";
  if (numOrigins > 1)
    return "requires at most one of a function, a library and a source";
  return "";
}

LogicalResult
ImplementationAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                           StringRef backend, unsigned lanes, StringRef symbol,
                           StringRef library, StringRef source,
                           FlatSymbolRefAttr function) {
  StringRef fault = findImplementationFault(
      backend, lanes, symbol,
      llvm::count(ArrayRef{!library.empty(), !source.empty(), !!function},
                  true));
  if (!fault.empty())
    return emitError() << "an implementation " << fault;
  return success();
}

ExternOp ExternOp::lookup(Operation *user, FlatSymbolRefAttr name) {
  auto module = user->getParentOfType<ModuleOp>();
  return module ? module.lookupSymbol<ExternOp>(name.getAttr()) : ExternOp();
}

bool ExternOp::isScalar() {
  FunctionType type = getFunctionType();
  return llvm::none_of(type.getInputs(), llvm::IsaPred<TensorType>) &&
         llvm::none_of(type.getResults(), llvm::IsaPred<TensorType>);
}

SmallVector<ImplementationAttr> ExternOp::getImplementationList() {
  if (!getImplementations())
    return {};
  return llvm::to_vector(
      getImplementations()->getAsRange<ImplementationAttr>());
}

FunctionType ExternOp::getLoweredType(unsigned lanes) {
  auto lower = [&](Type type) -> Type {
    if (auto integer = dyn_cast<IntegerType>(type))
      type = IntegerType::get(getContext(), integer.getWidth());
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      return MemRefType::get(tensor.getShape(), tensor.getElementType());
    return lanes == 0 ? type : VectorType::get(lanes, type);
  };
  auto inputs = llvm::map_to_vector(getFunctionType().getInputs(), lower);
  auto results = llvm::map_to_vector(getFunctionType().getResults(), lower);
  if (isScalar())
    return FunctionType::get(getContext(), inputs, results);
  inputs.append(results);
  return FunctionType::get(getContext(), inputs,
                           IntegerType::get(getContext(), 32));
}

static LogicalResult verifyScalarPrototype(ExternOp op) {
  FunctionType type = op.getFunctionType();
  auto isAllowed = [](Type type) {
    return isElementType(type) && !isHalfFloat(type);
  };
  if (type.getNumInputs() == 0 || type.getNumResults() != 1 ||
      !llvm::all_of(type.getInputs(), isAllowed) ||
      !isAllowed(type.getResult(0)))
    return op.emitOpError("requires a scalar function to take elements and "
                          "give one, none of them f16 or bf16, but has ")
           << type;
  if (op.getShapes() || op.getStrided())
    return op.emitOpError("is a scalar function, so has no shapes or strides");
  return success();
}

static bool dividesByUnknown(AffineExpr expr) {
  return expr
      .walk([](AffineExpr part) {
        bool isKnown =
            (!isDivision(part) && part.getKind() != AffineExprKind::CeilDiv) ||
            getConstant(cast<AffineBinaryOpExpr>(part).getRHS()) > 0;
        return isKnown ? WalkResult::advance() : WalkResult::interrupt();
      })
      .wasInterrupted();
}

static LogicalResult verifyShapeRule(ExternOp op) {
  FunctionType type = op.getFunctionType();
  SmallVector<Type> types(type.getInputs());
  llvm::append_range(types, type.getResults());
  auto maps = llvm::to_vector(op.getShapes()->getAsValueRange<AffineMapAttr>());
  if (maps.size() != types.size())
    return op.emitOpError("requires a shape for each of its ")
           << types.size() << " parameters and results, but has "
           << maps.size();

  llvm::SmallBitVector isBound(maps.front().getNumSymbols());
  for (auto [position, map, value] : llvm::enumerate(maps, types)) {
    auto tensor = dyn_cast<RankedTensorType>(value);
    int64_t count = tensor ? tensor.getRank() : value.isIndex() ? 1 : 0;
    if (map.getNumDims() != 0 || map.getNumSymbols() != isBound.size() ||
        map.getNumResults() != count)
      return op.emitOpError("requires shape ")
             << position << " to give " << count << " extents for " << value
             << ", from the names that all shapes share";
    for (auto [axis, extent] : llvm::enumerate(map.getResults())) {
      if (dividesByUnknown(extent))
        return op.emitOpError("requires shape ")
               << position << " to divide only by positive constants";
      if (tensor && !tensor.isDynamicDim(axis) &&
          extent != tensor.getDimSize(axis))
        return op.emitOpError("requires shape ")
               << position << " to repeat the static extents of " << value;
      if (auto name = dyn_cast<AffineSymbolExpr>(extent);
          name && position < type.getNumInputs())
        isBound.set(name.getPosition());
    }
  }
  if (!isBound.all())
    return op.emitOpError("requires each name in its shapes to stand alone in "
                          "a parameter, but name ")
           << isBound.find_first_unset() << " does not";
  return success();
}

static LogicalResult verifyTensorPrototype(ExternOp op) {
  FunctionType type = op.getFunctionType();
  auto isTensor = [](Type type) {
    return isa<RankedTensorType>(type) && isArrayType(type) &&
           cast<ShapedType>(type).getShape().size() <= kMaxRank;
  };
  auto isParameter = [&](Type type) {
    return isTensor(type) || isElementType(type) || type.isIndex();
  };
  if (type.getNumResults() == 0 || !llvm::all_of(type.getResults(), isTensor) ||
      !llvm::all_of(type.getInputs(), isParameter))
    return op.emitOpError("requires a tensor function to take ranked tensors "
                          "and scalars, and give ranked tensors, but has ")
           << type;
  if (op.getShapes())
    return verifyShapeRule(op);
  for (Type result : type.getResults()) {
    if (!cast<ShapedType>(result).hasStaticShape())
      return op.emitOpError("requires 'shapes', since it gives ") << result;
  }
  return success();
}

LogicalResult ExternOp::verify() {
  if (!isIdentifier(getSymName()))
    return emitOpError("requires a name that is a C identifier");
  return isScalar() ? verifyScalarPrototype(*this)
                    : verifyTensorPrototype(*this);
}

LogicalResult ExternOp::verifySymbolUses(SymbolTableCollection &symbols) {
  SmallVector<std::string> earlier;
  for (ImplementationAttr implementation : getImplementationList()) {
    unsigned lanes = implementation.getLanes();
    std::string place = describeBackend(implementation.getBackend(), lanes);
    if (llvm::is_contained(earlier, place))
      return emitOpError(describeDuplicate(getSymName(), place, earlier));
    earlier.push_back(place);
    if (lanes != 0 && !isScalar())
      return emitOpError("is a tensor function, so has no lanes");
    FlatSymbolRefAttr name = implementation.getFunction();
    if (!name)
      continue;
    auto function = symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, name);
    if (!function || !function.getBody().hasOneBlock() ||
        function.getFunctionType() != getLoweredType(lanes))
      return emitOpError("requires ")
             << name << " to be a function of one block, with type "
             << getLoweredType(lanes);
  }
  return success();
}

std::string mgb::describeBackend(StringRef backend, unsigned lanes) {
  std::string text = ("'" + backend + "'").str();
  return lanes == 0 ? text : text + " with " + std::to_string(lanes) + " lanes";
}

std::string mgb::describeRegistered(ArrayRef<std::string> backends) {
  return "registered: " +
         (backends.empty() ? "nothing" : llvm::join(backends, ", "));
}

std::string mgb::describeDuplicate(StringRef name, StringRef backend,
                                   ArrayRef<std::string> registered) {
  return ("has a second implementation of @" + name + " for backend " +
          backend + " (" + describeRegistered(registered) + ")")
      .str();
}
