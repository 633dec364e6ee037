//===- Arguments.cpp - The arrays that a function is run on ---------------===//

#include "Arguments.h"

#include "Mgb/Conversion/DLPack.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Jit/Specialize.h"
#include "Npy.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace mlir;
using namespace mlir::mgb;

static llvm::Error reject(BlockArgument argument, const Twine &reason) {
  return llvm::createStringError(llvm::formatv("argument {0} has type {1}, {2}",
                                               argument.getArgNumber(),
                                               argument.getType(), reason));
}

static llvm::Expected<Array> makeZeros(BlockArgument argument,
                                       ArrayRef<int64_t> shape) {
  return Array::zeros(*getDLDataType(getElementTypeOrSelf(argument)), shape);
}

/// Floats lie in [0, 1] and integers in [0, 100), where most functions are
/// defined. The generator's bits are used directly, as its distributions differ
/// between standard libraries.
static llvm::Expected<Array> makeRandom(BlockArgument argument, int64_t extent,
                                        std::mt19937_64 &random) {
  SmallVector<int64_t> shape(getShape(argument));
  llvm::replace(shape, ShapedType::kDynamic, extent);
  llvm::Expected<Array> array = makeZeros(argument, shape);
  if (!array)
    return array;
  const llvm::fltSemantics *semantics = array->getFloatSemantics();
  DLDataType type = array->getType();
  for (size_t i : llvm::seq(array->size())) {
    if (semantics) {
      APFloat value(std::ldexp(double(random()), -64));
      bool losesInfo;
      value.convert(*semantics, APFloat::rmNearestTiesToEven, &losesInfo);
      array->setBits(i, value.bitcastToAPInt());
    } else if (argument.getType().isIndex()) {
      array->setBits(i, APInt(type.bits, extent));
    } else {
      unsigned bound = type.code == MGB_DL_BOOL ? 2 : 100;
      array->setBits(i, APInt(type.bits, random() % bound));
    }
  }
  return array;
}

/// The stored bits of the `type` that `text` spells, if it spells one.
static std::optional<APInt> parseLiteral(StringRef text, Type type) {
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat value(floatType.getFloatSemantics());
    if (llvm::errorToBool(
            value.convertFromString(text, APFloat::rmNearestTiesToEven)
                .takeError()))
      return std::nullopt;
    return value.bitcastToAPInt();
  }
  if (type.isInteger(1)) {
    if (!llvm::is_contained({"true", "1", "false", "0"}, text))
      return std::nullopt;
    return APInt(8, text == "true" || text == "1");
  }
  unsigned width = getDLDataType(type)->bits;
  if (int64_t value; !type.isUnsignedInteger() &&
                     !text.getAsInteger(10, value) &&
                     llvm::isIntN(width, value))
    return APInt(width, value, /*isSigned=*/true);
  if (uint64_t value; (type.isUnsignedInteger() || type.isSignlessInteger()) &&
                      !text.getAsInteger(10, value) &&
                      llvm::isUIntN(width, value))
    return APInt(width, value);
  return std::nullopt;
}

static llvm::Expected<Array> readInput(BlockArgument argument, StringRef text) {
  std::optional<APInt> literal;
  if (getShape(argument).empty())
    literal = parseLiteral(text, getElementTypeOrSelf(argument));
  if (literal) {
    llvm::Expected<Array> array = makeZeros(argument, {});
    if (array)
      array->setBits(0, *literal);
    return array;
  }
  if (text.ends_with(".npy") || llvm::sys::fs::exists(text))
    return loadNpy(text);
  return reject(argument,
                "but '" + text + "' is neither such a value nor a file");
}

/// The assignment that overwrites `buffer` before anything reads it, if any.
static AssignOp getOverwrite(BlockArgument buffer) {
  Operation *first = nullptr;
  for (Operation *user : buffer.getUsers()) {
    Operation *op = buffer.getOwner()->findAncestorOpInBlock(*user);
    if (op && !isa<ShapedDimOpInterface>(user) &&
        (!first || op->isBeforeInBlock(first)))
      first = op;
  }
  auto assign = dyn_cast_if_present<AssignOp>(first);
  return assign && assign.getSource() != buffer ? assign : nullptr;
}

/// Writes all that `array` tells of an argument's extents into the function.
static void fixArgument(BlockArgument argument, const Array &array) {
  if (auto type = dyn_cast<ShapedType>(argument.getType())) {
    if (succeeded(verifyCompatibleShape(type.getShape(), array.getShape())))
      refineArgument(argument, type.clone(array.getShape()));
  } else if (argument.getType().isIndex() && array.size() == 1) {
    OpBuilder builder = OpBuilder::atBlockBegin(argument.getOwner());
    argument.replaceAllUsesWith(arith::ConstantIndexOp::create(
        builder, argument.getLoc(), array.getBits(0).getSExtValue()));
  }
}

/// Makes a buffer that was left out. Its dynamic extents are those of the value
/// assigned to it, given the arguments that are known.
static llvm::Expected<Array> makeOmitted(Program &program, BlockArgument buffer,
                                         ArrayRef<std::optional<Array>> known) {
  SmallVector<int64_t> shape(getShape(buffer));
  auto fillExtents = [&](func::FuncOp copy) {
    for (auto [argument, array] : llvm::zip_equal(copy.getArguments(), known))
      if (array)
        fixArgument(argument, *array);
    if (failed(inferShapes(copy)))
      return failure();
    Value source =
        getOverwrite(copy.getArgument(buffer.getArgNumber())).getSource();
    for (auto [extent, found] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(getShape(source))))
      if (ShapedType::isDynamic(extent))
        extent = found;
    return success();
  };
  if (ShapedType::isDynamicShape(shape))
    if (llvm::Error error = program.withCopy(fillExtents))
      return error;
  if (ShapedType::isDynamicShape(shape))
    return reject(buffer, "and its extents do not follow from the inputs: give "
                          "an input for every argument");
  return makeZeros(buffer, shape);
}

static llvm::Error checkInputs(func::FuncOp function, size_t numInputs,
                               size_t numOverwritten) {
  for (BlockArgument argument : function.getArguments())
    if (isa<UnrankedTensorType, UnrankedMemRefType, VectorType>(
            argument.getType()) ||
        !getDLDataType(getElementTypeOrSelf(argument)))
      return reject(argument, "which is not a scalar or a ranked array of one "
                              "of mgb's element types");
  size_t all = function.getNumArguments();
  if (llvm::is_contained({size_t{0}, all, all - numOverwritten}, numInputs))
    return llvm::Error::success();
  std::string fewer = llvm::formatv(
      " ({0} without the buffers that it only writes)", all - numOverwritten);
  return llvm::createStringError(llvm::formatv(
      "@{0} takes {1} inputs{2}, but was given {3}", function.getName(), all,
      numOverwritten ? fewer : "", numInputs));
}

llvm::Expected<std::vector<Array>>
mgb::makeArguments(Program &program, const RunOptions &options) {
  func::FuncOp function = program.getFunction();
  ArrayRef<std::string> inputs = options.inputs;
  auto omitted = llvm::filter_to_vector(function.getArguments(), getOverwrite);
  if (llvm::Error error = checkInputs(function, inputs.size(), omitted.size()))
    return error;
  if (inputs.size() == function.getNumArguments())
    omitted.clear();

  std::vector<std::optional<Array>> arrays(function.getNumArguments());
  std::mt19937_64 random(options.seed);
  for (auto [argument, slot] : llvm::zip(function.getArguments(), arrays)) {
    if (llvm::is_contained(omitted, argument))
      continue;
    llvm::Expected<Array> array =
        inputs.empty() ? makeRandom(argument, options.dynamicExtent, random)
                       : readInput(argument, inputs.consume_front());
    if (llvm::Error error = std::move(array).moveInto(slot))
      return error;
  }

  // A buffer's shape may follow from one that is assigned before it.
  llvm::sort(omitted, [](BlockArgument a, BlockArgument b) {
    return getOverwrite(a)->isBeforeInBlock(getOverwrite(b));
  });
  for (BlockArgument buffer : omitted)
    if (llvm::Error error = makeOmitted(program, buffer, arrays)
                                .moveInto(arrays[buffer.getArgNumber()]))
      return error;

  std::vector<Array> arguments;
  arguments.reserve(arrays.size());
  for (std::optional<Array> &array : arrays)
    arguments.push_back(std::move(*array));
  return arguments;
}
