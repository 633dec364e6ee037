//===- MockHost.cpp - Uses a built plugin library as TensorRT would -------===//
//
// test/python/test_tensorrt.py builds this on TensorRT's headers, links it with
// CUDA's stand-in, and gives it the library of plugins.mlir in MGB_PLUGINS.
//
//===----------------------------------------------------------------------===//

#include "../Runtime/StandIn/Control.h"

#include <NvInferRuntime.h>
#include <gmock/gmock.h>

#include <deque>
#include <dlfcn.h>
#include <map>

using namespace nvinfer1;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

namespace {

/// Known only by its text.
struct Expr final : IDimensionExpr, apiv::VDimensionExpr {
  explicit Expr(std::string text) : text(std::move(text)) { mImpl = this; }
  bool isConstant() const final { return false; }
  int64_t getConstantValue() const final { return INT64_MIN; }
  bool isSizeTensor() const final { return false; }

  static const std::string &of(const IDimensionExpr &expr) {
    return static_cast<const Expr &>(expr).text;
  }

  std::string text;
};

struct ExprBuilder final : IExprBuilder {
  struct Impl final : apiv::VExprBuilder {
    const IDimensionExpr *constant(int64_t value) final {
      return &exprs.emplace_back(std::to_string(value));
    }
    const IDimensionExpr *operation(DimensionOperation op,
                                    const IDimensionExpr &a,
                                    const IDimensionExpr &b) final {
      const std::map<DimensionOperation, std::string> signs = {
          {DimensionOperation::kSUM, "+"},
          {DimensionOperation::kPROD, "*"},
          {DimensionOperation::kFLOOR_DIV, "/"}};
      return &exprs.emplace_back("(" + Expr::of(a) + signs.at(op) +
                                 Expr::of(b) + ")");
    }
    const IDimensionExpr *declareSizeTensor(int32_t, const IDimensionExpr &,
                                            const IDimensionExpr &) final {
      return nullptr;
    }

    std::deque<Expr> exprs;
  };

  ExprBuilder() { mImpl = &impl; }

  Impl impl;
};

struct Logger final : ILogger, ILoggerFinder {
  void log(Severity, const char *message) noexcept final { last = message; }
  ILogger *findLogger() final { return this; }

  std::string last;
};

using Plugin = std::unique_ptr<IPluginV3>;

class Host : public testing::Test {
protected:
  void SetUp() override {
    void *library = dlopen(getenv("MGB_PLUGINS"), RTLD_NOW);
    ASSERT_TRUE(library) << dlerror();
    reinterpret_cast<void (*)(ILoggerFinder *)>(
        dlsym(library, "setLoggerFinder"))(&logger);
    int32_t count = 0;
    auto *list =
        reinterpret_cast<IPluginCreatorInterface *const *(*)(int32_t &)>(
            dlsym(library, "getCreators"))(count);
    for (int32_t i = 0; i < count; ++i) {
      ASSERT_STREQ(list[i]->getInterfaceInfo().kind, "PLUGIN CREATOR_V3ONE");
      auto *creator = static_cast<IPluginCreatorV3One *>(list[i]);
      creators[creator->getPluginName()] = creator;
    }
  }

  Plugin create(const char *name, std::vector<PluginField> fields,
                TensorRTPhase phase = TensorRTPhase::kBUILD) {
    PluginFieldCollection collection{int32_t(fields.size()), fields.data()};
    return Plugin(creators.at(name)->createPlugin("layer", &collection, phase));
  }

  Plugin createScaleShift() {
    float offsets[] = {1, 2}, scale = 0.5;
    return create("ScaleShift",
                  {{"offsets", offsets, PluginFieldType::kFLOAT32, 2},
                   {"scale", &scale, PluginFieldType::kFLOAT32, 1}});
  }

  static IPluginV3OneBuild &build(const Plugin &plugin) {
    return *static_cast<IPluginV3OneBuild *>(
        plugin->getCapabilityInterface(PluginCapabilityType::kBUILD));
  }
  static IPluginV3OneRuntime &runtime(const Plugin &plugin) {
    return *static_cast<IPluginV3OneRuntime *>(
        plugin->getCapabilityInterface(PluginCapabilityType::kRUNTIME));
  }
  static std::string serialize(const Plugin &plugin) {
    const PluginField &field =
        runtime(plugin).getFieldsToSerialize()->fields[0];
    return {static_cast<const char *>(field.data), size_t(field.length)};
  }
  Plugin deserialize(const std::string &bytes) {
    return create("ScaleShift",
                  {{"mgb.state", bytes.data(), PluginFieldType::kUNKNOWN,
                    int32_t(bytes.size())}},
                  TensorRTPhase::kRUNTIME);
  }

  Logger logger;
  std::map<std::string, IPluginCreatorV3One *> creators;
};

} // namespace

static DynamicPluginTensorDesc matrix(DataType type, int64_t rows = 3,
                                      int64_t columns = 2) {
  Dims largest{2, {rows, columns}};
  return {{{2, {-1, -1}}, type, TensorFormat::kLINEAR, 1},
          {2, {1, 1}},
          largest,
          largest};
}

TEST_F(Host, Creation) {
  EXPECT_EQ(creators.size(), 5U);
  EXPECT_TRUE(creators.count("Odd \"; */ # ${x} \n\\"));
  const PluginFieldCollection &names = *creators["ScaleShift"]->getFieldNames();
  ASSERT_EQ(names.nbFields, 2);
  EXPECT_STREQ(names.fields[1].name, "offsets");
  EXPECT_EQ(names.fields[1].type, PluginFieldType::kFLOAT32);

  Plugin copy(createScaleShift()->clone());
  auto &core = *static_cast<IPluginV3OneCore *>(
      copy->getCapabilityInterface(PluginCapabilityType::kCORE));
  EXPECT_STREQ(core.getPluginName(), "ScaleShift");
  EXPECT_STREQ(core.getPluginVersion(), "1");
  EXPECT_STREQ(core.getPluginNamespace(), "a \"b\"; // c");
  EXPECT_FALSE(create("Rearrange", {}));
  EXPECT_EQ(logger.last,
            "Rearrange: attribute 'copies' is missing, and has no default");
}

TEST_F(Host, SymbolicShapes) {
  int64_t copies = 4;
  Plugin plugin =
      create("Rearrange", {{"copies", &copies, PluginFieldType::kINT64, 1}});
  ASSERT_EQ(build(plugin).getNbOutputs(), 3);
  Expr n("n");
  ExprBuilder builder;
  DimsExprs input{1, {&n, &n}}, outputs[3];
  ASSERT_EQ(
      build(plugin).getOutputShapes(&input, 1, nullptr, 0, outputs, 3, builder),
      0);
  std::string text;
  for (const DimsExprs &output : outputs) {
    for (int axis = 0; axis < output.nbDims; ++axis)
      text += Expr::of(*output.d[axis]) + " ";
    text += "| ";
  }
  EXPECT_EQ(text, "4 n | (n*2) | (n/2) | ");
  input.nbDims = 2;
  EXPECT_NE(
      build(plugin).getOutputShapes(&input, 1, nullptr, 0, outputs, 3, builder),
      0);
}

TEST_F(Host, FormatChoice) {
  Plugin plugin = createScaleShift();
  DynamicPluginTensorDesc tensors[] = {matrix(DataType::kHALF),
                                       matrix(DataType::kBOOL),
                                       matrix(DataType::kFLOAT)};
  auto supports = [&](int position) {
    return build(plugin).supportsFormatCombination(position, tensors, 2, 1);
  };
  EXPECT_TRUE(supports(0));
  EXPECT_FALSE(supports(1));
  tensors[1] = matrix(DataType::kFLOAT);
  EXPECT_TRUE(supports(1));
  EXPECT_FALSE(supports(2));
  tensors[2] = matrix(DataType::kHALF);
  EXPECT_TRUE(supports(2));
  tensors[2].desc.format = TensorFormat::kCHW2;
  EXPECT_FALSE(supports(2));

  DataType inputs[] = {DataType::kHALF, DataType::kFLOAT}, output;
  ASSERT_EQ(build(plugin).getOutputDataTypes(&output, 1, inputs, 2), 0);
  EXPECT_EQ(output, DataType::kHALF);
  inputs[1] = DataType::kHALF;
  EXPECT_NE(build(plugin).getOutputDataTypes(&output, 1, inputs, 2), 0);
}

TEST_F(Host, Workspace) {
  Plugin plugin = create("Center", {});
  DynamicPluginTensorDesc small = matrix(DataType::kFLOAT),
                          large = matrix(DataType::kFLOAT, 9000, 9000);
  EXPECT_EQ(build(plugin).configurePlugin(&large, 1, &large, 1), 0);
  EXPECT_GT(build(plugin).getWorkspaceSize(&large, 1, &large, 1),
            build(plugin).getWorkspaceSize(&small, 1, &small, 1));
  DynamicPluginTensorDesc unequal[] = {small, large};
  EXPECT_NE(build(createScaleShift()).configurePlugin(unequal, 2, &large, 1),
            0);
}

TEST_F(Host, RoundTripAndTruncatedData) {
  std::string bytes = serialize(createScaleShift());
  EXPECT_EQ(serialize(deserialize(bytes)), bytes);
  for (size_t length = 0; length < bytes.size(); ++length) {
    logger.last.clear();
    EXPECT_FALSE(deserialize(bytes.substr(0, length)));
    EXPECT_THAT(logger.last, HasSubstr("truncated"));
  }
}

TEST_F(Host, Enqueue) {
  standInSetDevice(1);
  Plugin plugin(runtime(deserialize(serialize(createScaleShift())))
                    .attachToContext(nullptr));
  PluginTensorDesc tensor{
      {2, {3, 2}}, DataType::kFLOAT, TensorFormat::kLINEAR, 1},
      descs[] = {tensor, tensor};
  ASSERT_EQ(runtime(plugin).onShapeChange(descs, 2, &tensor, 1), 0);

  float x[6], y[6], out[6];
  const void *inputs[] = {x, y};
  void *output = out;
  auto enqueue = [&] {
    standInTakeLog();
    return runtime(plugin).enqueue(descs, &tensor, inputs, &output, nullptr,
                                   reinterpret_cast<cudaStream_t>(0xa1));
  };
  auto has = [](const void *pointer) {
    return HasSubstr(std::to_string(uintptr_t(pointer)));
  };
  ASSERT_EQ(enqueue(), 0) << logger.last;
  EXPECT_THAT(standInTakeLog(),
              AllOf(HasSubstr("1/a1 launch"), has(x), has(y), has(out),
                    HasSubstr(std::to_string(0x3F000000)),
                    Not(HasSubstr("allocate"))));

  descs[1].type = DataType::kHALF;
  EXPECT_NE(enqueue(), 0);
  EXPECT_STREQ(standInTakeLog(), "");
  EXPECT_THAT(logger.last, HasSubstr("but was given (f32, f16)"));
}
