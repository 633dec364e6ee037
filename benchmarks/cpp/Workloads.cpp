//===- Workloads.cpp - What the benchmark computes ------------------------===//

#include "Workloads.h"

#include <cmath>
#include <sstream>

using namespace mlir::mgb::bench;

constexpr const char *kMultiplyThree = R"mlir(
func.func @main(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %ab = mgb.Elemwise mul %a, %b : (!matrix, !matrix) -> !matrix
  %abc = mgb.Elemwise mul %ab, %c : (!matrix, !matrix) -> !matrix
  return %abc : !matrix
})mlir";

static void multiplyThreeReference(const Operands &operands, size_t row,
                                   std::span<double> result) {
  auto [a, b, c] = operands.inputs;
  for (size_t i = row * kRowLength; double &element : result) {
    element = double(a[i]) * b[i] * c[i];
    ++i;
  }
}

constexpr const char *kSwiglu = R"mlir(
func.func @main(%a: !matrix, %b: !matrix) -> !matrix {
  %one = mgb.sconst 1.0 : f32
  %negated = mgb.Elemwise negate %a : (!matrix) -> !matrix
  %exp = mgb.Elemwise exp %negated : (!matrix) -> !matrix
  %divisor = mgb.Elemwise add %one, %exp : (f32, !matrix) -> !matrix
  %gate = mgb.Elemwise true_div %a, %divisor : (!matrix, !matrix) -> !matrix
  %result = mgb.Elemwise mul %gate, %b : (!matrix, !matrix) -> !matrix
  return %result : !matrix
})mlir";

static void swigluReference(const Operands &operands, size_t row,
                            std::span<double> result) {
  for (size_t i = row * kRowLength; double &element : result) {
    double a = operands.inputs[0][i];
    element = a / (1 + std::exp(-a)) * operands.inputs[1][i];
    ++i;
  }
}

constexpr const char *kSoftmax = R"mlir(
func.func @main(%x: !matrix) -> !matrix {
  %max = mgb.Reduce max %x axes [1] : !matrix -> !column
  %shifted = mgb.Elemwise sub %x, %max : (!matrix, !column) -> !matrix
  %exp = mgb.Elemwise exp %shifted : (!matrix) -> !matrix
  %sum = mgb.Reduce sum %exp axes [1] : !matrix -> !column
  %result = mgb.Elemwise true_div %exp, %sum : (!matrix, !column) -> !matrix
  return %result : !matrix
})mlir";

static void softmaxReference(const Operands &operands, size_t row,
                             std::span<double> result) {
  double sum = 0;
  for (size_t i = row * kRowLength; double &element : result) {
    element = std::exp(double(operands.inputs[0][i]));
    sum += element;
    ++i;
  }
  for (double &element : result)
    element /= sum;
}

std::string Workload::getSource(size_t rows) const {
  std::ostringstream source;
  source << "!matrix = tensor<" << rows << 'x' << kRowLength << "xf32>\n"
         << "!column = tensor<" << rows << "x1xf32>\n"
         << function;
  return source.str();
}

std::span<const Workload> mlir::mgb::bench::getWorkloads() {
  static constexpr Workload workloads[] = {
      {"a*b*c", 3, kMultiplyThree, multiplyThree, multiplyThreeReference},
      {"SwiGLU", 2, kSwiglu, swiglu, swigluReference},
      {"softmax", 1, kSoftmax, softmax, softmaxReference},
  };
  return workloads;
}
