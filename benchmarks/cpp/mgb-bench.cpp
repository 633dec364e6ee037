//===- mgb-bench.cpp - mgb against hand-written kernels -------------------===//
//
// Times each workload through mgb's C API and as hand-written AVX-512, on the
// same buffers and with the same number of threads, and checks both results.
//
//===----------------------------------------------------------------------===//

#include "Timing.h"
#include "Workloads.h"

#include "Mgb/CAPI/Jit.h"
#include "Mgb/Runtime/Function.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

using namespace mlir::mgb::bench;

[[noreturn]] static void fail(const std::string &message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  std::exit(EXIT_FAILURE);
}

namespace {

class Matrix {
public:
  Matrix(size_t rows, std::mt19937 &engine)
      : storage(rows), shape{int64_t(rows), kRowLength} {
    std::normal_distribution<float> normal;
    for (Row &row : storage)
      std::ranges::generate(row.elements, [&] { return normal(engine); });
  }

  float *data() { return storage.front().elements; }

  DLTensor asTensor() {
    return {.data = data(),
            .device = {kDLCPU, 0},
            .ndim = 2,
            .dtype = {kDLFloat, 32, 1},
            .shape = shape.data()};
  }

private:
  struct alignas(64) Row {
    float elements[kRowLength];
  };
  std::vector<Row> storage;
  std::array<int64_t, 2> shape;
};

} // namespace

/// Runs the rows on the runtime's threads, as mgb's own kernels do.
static Contender onThreads(Kernel *kernel, const Operands &operands,
                           size_t rows) {
  struct Job {
    Kernel *kernel;
    Operands operands;
  };
  return [=, job = Job{kernel, operands}]() mutable {
    auto runRows = [](void *opaque, int64_t begin, int64_t end) {
      auto *job = static_cast<Job *>(opaque);
      job->kernel(job->operands, begin, end);
    };
    mgbParallelFor(/*context=*/nullptr, runRows, &job, int64_t(rows));
  };
}

static Contender compileWithMgb(const std::string &source,
                                const MgbCall &call) {
  MgbExecutable *compiled;
  MgbStatus status;
  if (mgbCompile(source.data(), source.size(), /*options=*/nullptr, &compiled,
                 &status) != MGB_OK)
    fail(status.message);
  std::shared_ptr<MgbExecutable> executable(compiled, mgbExecutableDestroy);
  return [executable, call] {
    MgbStatus status;
    if (mgbExecutableRun(executable.get(), /*context=*/nullptr, &call,
                         &status) != MGB_OK)
      fail(status.message);
  };
}

static bool isCorrect(const Contender &contender, const Workload &workload,
                      const Operands &operands, size_t rows) {
  constexpr double kRelativeTolerance = 2e-6;
  std::fill_n(operands.output, rows * kRowLength, NAN);
  contender();

  auto isClose = [](double actual, double expected) {
    return std::abs(actual - expected) <=
           kRelativeTolerance * std::abs(expected);
  };
  std::array<double, kRowLength> expected;
  for (size_t row = 0; row < rows; ++row) {
    workload.reference(operands, row, expected);
    std::span actual(operands.output + row * kRowLength, kRowLength);
    if (!std::ranges::equal(actual, expected, isClose))
      return false;
  }
  return true;
}

static void measure(const Workload &workload, int log2Size) {
  size_t rows = (size_t(1) << log2Size) / kRowLength;
  std::mt19937 engine(log2Size);
  Matrix a(rows, engine), b(rows, engine), c(rows, engine), out(rows, engine);
  Operands operands{{a.data(), b.data(), c.data()}, out.data()};
  DLTensor arguments[] = {a.asTensor(), b.asTensor(), c.asTensor()};
  DLTensor result = out.asTensor();

  const Contender contenders[] = {
      onThreads(workload.handWritten, operands, rows),
      compileWithMgb(workload.getSource(rows),
                     {arguments, workload.numInputs, &result, 1})};
  if (!isCorrect(contenders[0], workload, operands, rows))
    fail(std::string("the hand-written ") + workload.name + " is wrong");
  if (!isCorrect(contenders[1], workload, operands, rows))
    fail(std::string("mgb's ") + workload.name + " is wrong");

  std::vector<double> times = timeSideBySide(contenders);
  std::printf("| %-8s | 2^%-6d | %17.2f | %8.2f | %5.2f |\n", workload.name,
              log2Size, times[0], times[1], times[1] / times[0]);
  std::fflush(stdout);
}

int main() {
  if (!__builtin_cpu_supports("avx512f"))
    fail("the hand-written kernels need a CPU with AVX-512");

  std::printf(
      "Medians for f32 on %d threads. The ratio is mgb's time over the "
      "hand-written time.\n\n"
      "| Workload | Elements | Hand-written (us) | mgb (us) | Ratio |\n"
      "|----------|----------|------------------:|---------:|------:|\n",
      mgbGetNumThreads());
  for (const Workload &workload : getWorkloads())
    for (int log2Size : {16, 20})
      measure(workload, log2Size);
}
