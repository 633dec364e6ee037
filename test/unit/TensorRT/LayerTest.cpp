//===- LayerTest.cpp - Types, shapes and results of layers ----------------===//

#include "Fixtures.h"

using namespace mgb::tensorrt;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr DLDevice kHost = {kDLCPU, 0};

namespace {
struct Evaluator {
  int64_t constant(int64_t value) { return value; }
  int64_t input(int64_t index, int axis) { return shapes.at(index).at(axis); }
  int64_t apply(Operation operation, int64_t a, int64_t b) {
    return operation == Operation::Add           ? a + b
           : operation == Operation::Multiply    ? a * b
           : operation == Operation::FloorDivide ? a / b
                                                 : INT64_MIN;
  }

  std::vector<std::vector<int64_t>> shapes;
};
} // namespace

static std::vector<int64_t> getShape(const Layer &layer, size_t output,
                                     Evaluator inputs) {
  std::vector<int64_t> shape;
  for (const Extent &extent : layer.getSpec().outputShapes.at(output))
    shape.push_back(layer.build(extent, inputs));
  return shape;
}

static Layer makeScaleShift() {
  return Layer(create(ScaleShift, {field<float>("offsets", {10, 20})}));
}

TEST(Layer, ChoosesARowByTheTypesSoFar) {
  Layer layer = makeScaleShift();
  EXPECT_TRUE(layer.supports({kF16}));
  EXPECT_TRUE(layer.supports({kF16, kF32, kF16}));
  EXPECT_TRUE(layer.supports({kF32, kF32, kF32}));
  EXPECT_FALSE(layer.supports({kI32}));
  EXPECT_FALSE(layer.supports({kF16, kF16}));
  EXPECT_FALSE(layer.supports({kF16, kF32, kF32}));
  EXPECT_EQ(layer.getOutputTypes({kF16, kF32}).at(0).bits, 16);
  EXPECT_EQ(layer.getOutputTypes({kF32, kF32}).at(0).bits, 32);
  EXPECT_EQ(errorOf([&] { layer.getOutputTypes({kF32, kF16}); }),
            "takes inputs of types (f32, f32) or (f16, f32), but was given "
            "(f32, f16)");
  EXPECT_EQ(errorOf([&] { layer.getOutputTypes({kF32}); }),
            "takes 2 inputs, but was given 1");
  EXPECT_EQ(errorOf([&] { layer.checkRanks({2, 3}); }),
            "input 1 must have rank 2, but has rank 3");
}

TEST(Layer, RunsEachRow) {
  Layer layer = makeScaleShift();
  Array<float> x({2, 2}, {1, 2, 3, 4}), y({2, 2}, {1, 1, 0, 0}), out({2, 2});
  layer.enqueue({x, y}, {out}, nullptr, kHost, nullptr);
  EXPECT_THAT(out.elements, ElementsAre(14, 26, 16, 28));

  Array<_Float16> half({2, 2}, {4, 3, 2, 1}), halfOut({2, 2});
  layer.enqueue({half, y}, {halfOut}, nullptr, kHost, nullptr);
  EXPECT_THAT(
      std::vector<float>(halfOut.elements.begin(), halfOut.elements.end()),
      ElementsAre(20, 28, 14, 22));
}

TEST(Layer, RefusesTensorsThatNoRowTakes) {
  Layer layer = makeScaleShift();
  Array<int32_t> integers({2, 2});
  Array<float> narrow({2, 2}), wide({2, 3});
  EXPECT_THAT(errorOf([&] {
                layer.enqueue({integers, narrow}, {narrow}, nullptr, kHost,
                              nullptr);
              }),
              HasSubstr("but was given (i32, f32)"));
  EXPECT_THAT(errorOf([&] { layer.getWorkspaceBytes({wide, wide}, kHost); }),
              HasSubstr("requires equal extents"));
}

TEST(Layer, GivesTheShapesThatItComputes) {
  Layer layer(create(Rearrange, {field<int32_t>("copies", {2})}));
  Array<int32_t> x({5}, {1, 2, 3, 4, 5});
  Array<int32_t> copies(getShape(layer, 0, {{x.shape}})),
      joined(getShape(layer, 1, {{x.shape}})),
      even(getShape(layer, 2, {{x.shape}}));
  layer.enqueue({x}, {copies, joined, even}, nullptr, kHost, nullptr);
  EXPECT_THAT(copies.shape, ElementsAre(2, 5));
  EXPECT_THAT(copies.elements, ElementsAre(1, 2, 3, 4, 5, 1, 2, 3, 4, 5));
  EXPECT_EQ(joined.elements, copies.elements);
  EXPECT_THAT(even.elements, ElementsAre(1, 3));
}

TEST(Layer, KeepsNamesAsText) {
  Layer layer(create(Odd));
  EXPECT_STREQ(layer.getSpec().name, "Odd \"; */ # ${x} \n\\");
  EXPECT_STREQ(layer.getSpec().attributes.at(0).name, "a\", 0}; // b");
  Array<int64_t> x({3}, {10, 10, 10}), out(getShape(layer, 0, {}));
  layer.enqueue({x}, {out}, nullptr, kHost, nullptr);
  EXPECT_THAT(out.elements, ElementsAre(11, 8, 13));
}

TEST(Layer, AsksForNoWorkspaceIfSmallerInputsMayNeedMore) {
  Layer layer(create(Surplus));
  Array<float> x({1}), y({3, 2}, {0, 0, 1, 2, 3, 4}),
      out(getShape(layer, 0, {{x.shape, y.shape}}));
  EXPECT_FALSE(layer.getSpec().hasBoundedWorkspace);
  EXPECT_EQ(layer.getWorkspaceBytes({x, y}, kHost), 0U);
  alignas(MGB_WORKSPACE_ALIGNMENT) char unused[16] = {};
  layer.enqueue({x, y}, {out}, unused, kHost, nullptr);
  EXPECT_THAT(out.elements, ElementsAre(0, -4, 4, 0));
  EXPECT_THAT(unused, testing::Each(0));
}
