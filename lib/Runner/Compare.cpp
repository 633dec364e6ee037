//===- Compare.cpp - Whether two ways of running agree --------------------===//

#include "Compare.h"

#include "Mgb/Dialect/Ops.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::mgb;

bool mgb::roundsByOrder(func::FuncOp function) {
  return function
      .walk([](ReduceOp op) {
        bool rounds = getElementTypeOrSelf(op.getType()).isFloat() &&
                      op.getMode() != ReduceMode::MIN &&
                      op.getMode() != ReduceMode::MAX;
        return rounds ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static double getTolerance(const Array &expected) {
  double largest = 0;
  for (size_t i : llvm::seq(expected.size()))
    if (double value = expected.getAsDouble(i); std::isfinite(value))
      largest = std::max(largest, std::abs(value));
  int precision =
      int(APFloat::semanticsPrecision(*expected.getFloatSemantics()));
  return largest * std::sqrt(std::ldexp(1.0, 1 - precision));
}

llvm::Expected<double> mgb::compare(const Array &actual, const Array &expected,
                                    bool isExact) {
  bool isFloat = expected.getFloatSemantics();
  double tolerance = isFloat && !isExact ? getTolerance(expected) : 0;
  double largest = 0;
  for (size_t i : llvm::seq(expected.size())) {
    if (actual.getBits(i) == expected.getBits(i))
      continue;
    double a = actual.getAsDouble(i), b = expected.getAsDouble(i);
    if (std::isnan(a) && std::isnan(b))
      continue;
    if (!isFloat || !(std::abs(a - b) <= tolerance))
      return llvm::createStringError(
          llvm::formatv("element {0} is {1}, not {2}", i,
                        actual.formatElement(i), expected.formatElement(i)));
    largest = std::max(largest, std::abs(a - b));
  }
  return largest;
}
