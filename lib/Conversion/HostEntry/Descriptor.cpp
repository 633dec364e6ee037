//===- Descriptor.cpp - A function's constant table -----------------------===//

#include "Descriptor.h"

#include "Mgb/Conversion/DLPack.h"
#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Conversion/MemRefParts.h"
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

/// Adds a constant that only this module sees, and returns its address.
static Value emitPrivateGlobal(ImplicitLocOpBuilder &builder, StringRef name,
                               Type type, Attribute value,
                               SymbolTable &symbols) {
  OpBuilder detached(builder.getContext());
  auto global = LLVM::GlobalOp::create(detached, builder.getLoc(), type,
                                       /*isConstant=*/true,
                                       LLVM::Linkage::Private, name, value);
  symbols.insert(global);
  return LLVM::AddressOfOp::create(builder, global);
}

Value mlir::mgb::emitString(ImplicitLocOpBuilder &builder, StringRef text,
                            SymbolTable &symbols) {
  std::string terminated = text.str() + '\0';
  return emitPrivateGlobal(
      builder, "mgb.text",
      LLVM::LLVMArrayType::get(builder.getI8Type(), terminated.size()),
      builder.getStringAttr(terminated), symbols);
}

namespace {

/// Builds a constant whose structs are laid out as C's are.
class ConstantBuilder {
public:
  ConstantBuilder(Location loc, Block *block, SymbolTable &symbols)
      : builder(loc, loc.getContext()), symbols(symbols),
        pointerType(LLVM::LLVMPointerType::get(loc.getContext())) {
    builder.setInsertionPointToStart(block);
  }

  template <typename T>
  Value integer(T value) {
    return LLVM::ConstantOp::create(
        builder, builder.getIntegerType(sizeof(T) * 8), int64_t(value));
  }

  Value string(StringRef text) { return emitString(builder, text, symbols); }

  /// The address of an array, or null if it is empty.
  Value array(ArrayRef<int64_t> values) {
    if (values.empty())
      return LLVM::ZeroOp::create(builder, pointerType);
    Attribute contents = builder.getI64TensorAttr(values);
    Value &address = arrays[contents];
    if (!address)
      address = emitPrivateGlobal(
          builder, "mgb.integers",
          LLVM::LLVMArrayType::get(builder.getI64Type(), values.size()),
          contents, symbols);
    return address;
  }

  Value address(LLVM::GlobalOp global) {
    return LLVM::AddressOfOp::create(builder, global);
  }

  Value address(func::FuncOp function) {
    return castTo(builder, pointerType,
                  func::ConstantOp::create(builder, function.getFunctionType(),
                                           SymbolRefAttr::get(function)));
  }

  Value structure(ArrayRef<Value> members) {
    auto type = LLVM::LLVMStructType::getLiteral(
        builder.getContext(), llvm::to_vector(ValueRange(members).getTypes()));
    Value result = LLVM::PoisonOp::create(builder, type);
    for (auto [index, member] : llvm::enumerate(members))
      result = LLVM::InsertValueOp::create(builder, result, member, index);
    return result;
  }

private:
  ImplicitLocOpBuilder builder;
  SymbolTable &symbols;
  Type pointerType;
  DenseMap<Attribute, Value> arrays;
};

} // namespace

static LLVM::GlobalOp
emitGlobal(Location loc, StringRef name, LLVM::Linkage linkage,
           SymbolTable &symbols,
           function_ref<Value(ConstantBuilder &)> buildValue) {
  auto initializer = std::make_unique<Block>();
  ConstantBuilder constants(loc, initializer.get(), symbols);
  Value value = buildValue(constants);
  OpBuilder builder(loc.getContext());
  builder.setInsertionPointToEnd(initializer.get());
  LLVM::ReturnOp::create(builder, loc, value);

  builder.clearInsertionPoint();
  auto global =
      LLVM::GlobalOp::create(builder, loc, value.getType(),
                             /*isConstant=*/true, linkage, name, Attribute());
  global.getInitializerRegion().push_back(initializer.release());
  symbols.insert(global);
  return global;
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
    return c.structure(
        llvm::map_to_vector(descriptor.parameters, [&](const Parameter &each) {
          return buildParameter(c, each);
        }));
  };
  LLVM::GlobalOp parameters =
      emitGlobal(run.getLoc(), "mgb.parameters", LLVM::Linkage::Private,
                 symbols, buildParameters);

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
        /*module=*/c.array({}),
    });
  };
  return emitGlobal(run.getLoc(), (kDescriptorPrefix + descriptor.name).str(),
                    LLVM::Linkage::External, symbols, buildFunction);
}
