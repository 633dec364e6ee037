//===- ExternalTest.cpp - External functions that C++ registers -----------===//

#include "Mgb/Codegen/LibraryTable.h"
#include "Mgb/Jit/Cache.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::mgb;

namespace {

using Vector = std::array<float, 3>;

class ExternalTest : public testing::Test {
  void SetUp() override { setenv("MGB_CACHE_DIR", "", /*replace=*/1); }
  void TearDown() override { LibraryTable::get().remove("f"); }
};

/// Runs @f, declared by `prototype`, on a vector.
Vector run(StringRef prototype, Vector input) {
  std::string source = ("!v = tensor<3xf32>\n" + prototype + R"(
    func.func @main(%x: !v) -> !v {
      %0 = mgb.call @f(%x) : (!v) -> !v
      return %0 : !v
    })")
                           .str();
  CachedFunction function = llvm::cantFail(compileCached(
      source, "", {llvm::cantFail(lookupBackend("cpu", "MLIR"))}));
  Vector output = {};
  int64_t length = 3;
  DLTensor argument = {input.data(), {kDLCPU}, 1, {kDLFloat, 32, 1}, &length};
  DLTensor result = argument;
  result.data = output.data();
  MgbStatus status;
  EXPECT_EQ(function.run(nullptr, {&argument, 1, &result, 1}, &status), MGB_OK)
      << status.message;
  return output;
}

template <typename OpT>
Value emitWithItself(ImplicitLocOpBuilder &builder, ValueRange arguments) {
  return OpT::create(builder, arguments[0], arguments[0]);
}

TEST_F(ExternalTest, EachEmitterGetsCodeOfItsOwn) {
  constexpr StringLiteral kPrototype = "mgb.extern @f(f32) -> f32";
  LibraryTable &table = LibraryTable::get();
  llvm::cantFail(table.add(
      "f", {.backend = "any", .emit = emitWithItself<arith::AddFOp>}));
  EXPECT_EQ(run(kPrototype, {1, 3, 5}), (Vector{2, 6, 10}));
  table.remove("f");
  llvm::cantFail(table.add(
      "f", {.backend = "any", .emit = emitWithItself<arith::MulFOp>}));
  EXPECT_EQ(run(kPrototype, {1, 3, 5}), (Vector{1, 9, 25}));
}

MgbCode sortFloats(const MgbContext *context, const MgbCall *call,
                   MgbStatus *) {
  const DLTensor &input = call->arguments[0];
  EXPECT_NE(context, nullptr);
  EXPECT_EQ(input.device.device_type, kDLCPU);
  EXPECT_EQ(input.strides[0], 1);
  auto *output = static_cast<float *>(call->results[0].data);
  std::copy_n(static_cast<const float *>(input.data), input.shape[0], output);
  std::sort(output, output + input.shape[0]);
  return MGB_OK;
}

TEST_F(ExternalTest, TensorFunctionIsAnEntry) {
  llvm::cantFail(LibraryTable::get().add(
      "f",
      {.backend = "host", .address = reinterpret_cast<void *>(sortFloats)}));
  EXPECT_EQ(run("mgb.extern @f(!v) -> !v", {5, 1, 3}), (Vector{1, 3, 5}));
}

} // namespace
