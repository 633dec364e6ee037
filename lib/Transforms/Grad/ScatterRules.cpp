//===- ScatterRules.cpp - Gradients that are added at positions -----------===//
//
// Gathering from an array that holds its own positions says where each element
// came from, with negative indices wrapped and all of them checked. What is
// left is to add the gradient at those positions.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::mgb;
using namespace mlir::mgb::terms;

/// Rows are added in order on one thread, so the sum is always the same.
static constexpr char kScatterAdd[] = R"mlir(
mgb.extern @{0}(tensor<?xi64>, tensor<?x?x{1}>, index) -> tensor<?x?x{1}>
    shapes [m, c, n] (m), (m, c), (n) -> (n, c)
    implementations [#mgb.implementation<backend = "host", function = @{0}_host>]
    attributes {{mgb.scatter_add}
func.func private @{0}_host(%positions: memref<?xi64>, %rows: memref<?x?x{1}>,
                            %n: index, %sums: memref<?x?x{1}>) -> i32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : {1}
  %ok = arith.constant 0 : i32
  %m = memref.dim %rows, %c0 : memref<?x?x{1}>
  %c = memref.dim %rows, %c1 : memref<?x?x{1}>
  scf.for %i = %c0 to %n step %c1 {{
    scf.for %j = %c0 to %c step %c1 {{
      memref.store %zero, %sums[%i, %j] : memref<?x?x{1}>
    }
  }
  scf.for %i = %c0 to %m step %c1 {{
    %position = memref.load %positions[%i] : memref<?xi64>
    %to = arith.index_cast %position : i64 to index
    scf.for %j = %c0 to %c step %c1 {{
      %term = memref.load %rows[%i, %j] : memref<?x?x{1}>
      %old = memref.load %sums[%to, %j] : memref<?x?x{1}>
      %new = arith.addf %old, %term : {1}
      memref.store %new, %sums[%to, %j] : memref<?x?x{1}>
    }
  }
  return %ok : i32
}
)mlir";

/// The scatter's name in the module around `user`, which gets it on first use.
static std::string declareScatterAdd(Operation *user, Type type) {
  std::string name = llvm::formatv("mgb_scatter_add_{0}", type);
  auto module = user->getParentOfType<ModuleOp>();
  if (module.lookupSymbol(name))
    return name;
  Block block;
  (void)parseSourceString(
      llvm::formatv(kScatterAdd, name, type).str(), &block,
      ParserConfig(user->getContext(), /*verifyAfterParse=*/false));
  block.walk([&](Operation *op) { op->setLoc(user->getLoc()); });
  module.getBody()->getOperations().splice(module.begin(),
                                           block.getOperations());
  return name;
}

/// Counts through the axes of `source` that are `counted`. The others have
/// extent 1.
static Value buildPositions(ArrayBuilder &b, Value source,
                            ArrayRef<int64_t> counted) {
  OpBuilder &builder = b.getBuilder();
  Sizes sizes = b.getSizes(source);
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    if (!llvm::is_contained(counted, axis))
      size = builder.getIndexAttr(1);
  }
  auto [statics, dynamics] = decomposeMixedValues({b.multiply(sizes)});
  Value iota = createInferred<IotaOp>(builder, b.getLoc(), builder.getI64Type(),
                                      dynamics, statics, /*axis=*/0);
  return b.reshape(iota, sizes);
}

/// The shuffle that gives `shape` from a matrix whose rows count through the
/// first `indexed` axes, if that adds only unit axes. Unlike a reshape, it
/// cancels against the shuffles around a lookup, which spares a copy.
static std::optional<SmallVector<int32_t>>
findMatrixAxes(ArrayRef<int64_t> shape, int64_t indexed) {
  SmallVector<int32_t> pattern;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    int32_t side = int64_t(axis) < indexed ? 0 : 1;
    if (extent != 1 && llvm::is_contained(pattern, side))
      return std::nullopt;
    pattern.push_back(extent == 1 ? DimshuffleOp::kNewAxis : side);
  }
  return pattern;
}

/// The gradient of `op`, which does to its first operand what `read` does to
/// any array. Only the first `indexed` axes are affected: the rest make up
/// rows, which move whole.
static Value scatterAdd(ArrayBuilder &b, Operation *op, int64_t indexed,
                        function_ref<Value(Value)> read, Value g) {
  Value source = op->getOperand(0);
  Value positions =
      read(buildPositions(b, source, llvm::to_vector(llvm::seq(indexed))));

  Sizes sizes = b.getSizes(source);
  OpFoldResult m = b.multiply(b.getSizes(positions));
  OpFoldResult n = b.multiply(ArrayRef(sizes).take_front(indexed));
  OpFoldResult c = b.multiply(ArrayRef(sizes).drop_front(indexed));
  auto type =
      RankedTensorType::get(decomposeMixedValues({n, c}).first, b.getType());
  auto sums = mgb::CallOp::create(
      b.getBuilder(), b.getLoc(), type, declareScatterAdd(op, b.getType()),
      {b.reshape(positions, {m}), b.reshape(g, {m, c}), b.materialize(n)},
      /*outputs=*/ValueRange());
  if (auto pattern = findMatrixAxes(getShape(source), indexed))
    return b.shuffle(sums.getResult(0), *pattern);
  return b.reshape(sums.getResult(0), sizes);
}

/// How many leading axes the indices choose along or vary along.
static int64_t countIndexedAxes(GatherOp op) {
  int64_t rank = getShape(op.getInput()).size();
  int64_t count = op.getAxes().back() + 1;
  for (Value index : op.getIndices()) {
    for (auto [fromEnd, extent] :
         llvm::enumerate(llvm::reverse(getShape(index)))) {
      if (extent != 1)
        count = std::max<int64_t>(count, rank - fromEnd);
    }
  }
  return count;
}

/// Whether each row along the gathered axes is read just once.
static bool readsOneOfEachRow(GatherOp op) {
  return llvm::all_of(llvm::enumerate(getShape(op.getInput())), [&](auto axis) {
    bool isGathered = llvm::is_contained(op.getAxes(), axis.index());
    return getShape(op)[axis.index()] == 1 ||
           (!isGathered && axis.value() != 1);
  });
}

Value terms::getGatherGradient(ArrayBuilder &b, GatherOp op, Value g) {
  auto gather = [&](Value array) {
    return b.infer<GatherOp>(array, op.getIndices(), op.getAxes());
  };
  if (!readsOneOfEachRow(op))
    return scatterAdd(b, op, countIndexedAxes(op), gather, g);

  // A comparison takes no more time than a scatter then, and fuses.
  Value positions = buildPositions(b, op.getInput(), op.getAxes());
  return b.evaluate(
      where(Term(positions) == Term(gather(positions)), Term(g), 0));
}

Value terms::getDynamicSliceGradient(ArrayBuilder &b, SubtensorOp op, Value g) {
  auto slice = [&](Value array) {
    return b.getSlice(array, op, op.getStrides());
  };
  return scatterAdd(b, op, getShape(op).size(), slice, g);
}
