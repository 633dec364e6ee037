//===- Descriptor.cpp - A function's constant table -----------------------===//

#include "Descriptor.h"

#include "Constants.h"
#include "Mgb/Conversion/DLPack.h"
#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Dialect/Kernels.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::mgb;

static_assert(MGB_DYNAMIC == ShapedType::kDynamic);

static std::optional<Parameter> describeType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  Type elementType = memref ? memref.getElementType() : type;
  std::optional<DLDataType> dtype = getDLDataType(elementType);
  if (!dtype)
    return std::nullopt;
  Parameter parameter;
  parameter.dtype = *dtype;
  if (dtype->code == kDLInt && elementType.isSignlessInteger())
    parameter.flags |= MGB_PARAMETER_SIGNLESS;
  if (!memref) {
    parameter.flags |= MGB_PARAMETER_SCALAR;
    return parameter;
  }
  if (memref.getRank() > MGB_MAX_RANK || !memref.isStrided() ||
      memref.getMemorySpace())
    return std::nullopt;
  parameter.shape = llvm::to_vector(memref.getShape());
  if (!memref.getLayout().isIdentity())
    parameter.strides = memref.getStridesAndOffset().first;
  return parameter;
}

FailureOr<Descriptor> mlir::mgb::describe(func::FuncOp function) {
  Descriptor descriptor;
  descriptor.name = function.getName();
  if (auto count = function->getAttrOfType<IntegerAttr>(kKernelsAttrName))
    descriptor.numKernels = count.getValue().getLimitedValue();
  if (auto checks = function->getAttrOfType<ArrayAttr>(kIndexChecksAttrName)) {
    if (!llvm::all_of(checks, llvm::IsaPred<StringAttr>))
      return function.emitOpError("requires strings in '")
             << kIndexChecksAttrName << "'";
    llvm::append_range(descriptor.indexChecks,
                       checks.getAsValueRange<StringAttr>());
  }
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    if (function.getArgAttr(index, kWorkspaceAttrName) ||
        function.getArgAttr(index, kContextAttrName))
      break;
    std::optional<Parameter> parameter = describeType(type);
    if (!parameter)
      return emitError(function.getArgument(index).getLoc())
             << "an entry takes scalars, and strided buffers of rank at most "
             << int(MGB_MAX_RANK) << " in host memory, of mgb's element types, "
             << "but @" << function.getName() << " has " << type;
    if (auto inPlace = function.getArgAttrOfType<DenseI64ArrayAttr>(
            index, kWrittenAttrName)) {
      parameter->flags |= MGB_PARAMETER_WRITTEN;
      parameter->inPlaceInputs = llvm::to_vector(inPlace.asArrayRef());
    }
    descriptor.numResults += bool(function.getArgAttr(index, kResultAttrName));
    descriptor.parameters.push_back(std::move(*parameter));
  }
  return descriptor;
}

/// Whether `shapes` has the type that planning gives the shape function of
/// `run`.
static bool isShapeFunctionOf(func::FuncOp shapes, func::FuncOp run,
                              const Descriptor &descriptor) {
  ArrayRef<Parameter> parameters = descriptor.parameters;
  size_t numArguments = parameters.size() - descriptor.numResults;
  size_t numSizes = 1;
  for (const Parameter &result : parameters.drop_front(numArguments))
    numSizes += llvm::count_if(result.shape, ShapedType::isDynamic);
  Builder builder(run.getContext());
  return shapes && shapes.getBody().hasOneBlock() &&
         shapes.getFunctionType() ==
             builder.getFunctionType(
                 run.getArgumentTypes().take_front(numArguments),
                 SmallVector<Type>(numSizes, builder.getIndexType()));
}

func::FuncOp mlir::mgb::findShapeFunction(func::FuncOp function,
                                          const Descriptor &descriptor,
                                          const SymbolTable &symbols) {
  auto name = function->getAttrOfType<FlatSymbolRefAttr>(kShapesAttrName);
  if (!name) {
    function.emitOpError("has no shape function: run mgb-plan-workspace first");
    return {};
  }
  auto shapes = symbols.lookup<func::FuncOp>(name.getAttr());
  if (isShapeFunctionOf(shapes, function, descriptor))
    return shapes;
  function.emitOpError("does not match its shape function ") << name;
  return {};
}

static Value buildParameter(ConstantBuilder &c, const Parameter &parameter) {
  const DLDataType &dtype = parameter.dtype;
  return c.structure({
      c.integer(dtype.code),
      c.integer(dtype.bits),
      c.integer(dtype.lanes),
      c.integer(parameter.flags),
      c.integer<int32_t>(parameter.shape.size()),
      /*alignment=*/c.integer<uint32_t>(dtype.bits / 8),
      c.array(parameter.shape),
      c.array(parameter.strides),
      c.array(parameter.inPlaceInputs),
      c.integer<int64_t>(parameter.inPlaceInputs.size()),
  });
}

LLVM::GlobalOp mlir::mgb::emitDescriptor(const Descriptor &descriptor,
                                         func::FuncOp shapes, func::FuncOp run,
                                         SymbolTable &symbols) {
  auto buildParameters = [&](ConstantBuilder &c) {
    return c.table(
        llvm::map_to_vector(descriptor.parameters, [&](const Parameter &each) {
          return buildParameter(c, each);
        }));
  };
  LLVM::GlobalOp parameters =
      emitGlobal(run.getLoc(), "mgb.parameters", LLVM::Linkage::Private,
                 symbols, buildParameters);

  auto buildChecks = [&](ConstantBuilder &c) {
    return c.table(
        llvm::map_to_vector(descriptor.indexChecks,
                            [&](StringRef check) { return c.string(check); }));
  };
  LLVM::GlobalOp checks;
  if (!descriptor.indexChecks.empty())
    checks = emitGlobal(run.getLoc(), "mgb.index_checks",
                        LLVM::Linkage::Private, symbols, buildChecks);

  auto module = symbols.lookup<LLVM::GlobalOp>(kRuntimeModuleName);
  auto buildFunction = [&](ConstantBuilder &c) {
    return c.structure({
        c.integer<uint32_t>(MGB_ABI_VERSION),
        c.integer<uint32_t>(descriptor.parameters.size() -
                            descriptor.numResults),
        c.integer(descriptor.numResults),
        c.integer(descriptor.numKernels),
        c.string(descriptor.name),
        c.address(parameters),
        c.address(shapes),
        c.address(run),
        module ? c.address(module) : c.null(),
        /*cpuFeatures=*/c.integer<uint64_t>(0),
        c.integer<uint64_t>(descriptor.indexChecks.size()),
        checks ? c.address(checks) : c.null(),
    });
  };
  return emitGlobal(run.getLoc(), (kDescriptorPrefix + descriptor.name).str(),
                    LLVM::Linkage::External, symbols, buildFunction);
}
