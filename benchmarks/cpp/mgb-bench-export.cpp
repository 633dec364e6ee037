//===- mgb-bench-export.cpp - Exported layer norm against the JIT's -------===//

#include "Mgb/CAPI/Jit.h"
#include "Timing.h"
#include "layer_norm.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

using namespace mlir::mgb::bench;

static MgbStatus status;

static void check(MgbCode code) {
  if (code != MGB_OK) {
    std::fprintf(stderr, "%s\n", status.message);
    std::exit(EXIT_FAILURE);
  }
}

static DLTensor describe(float *data, int rank, int64_t *shape) {
  return {data, {kDLCPU, 0}, rank, {kDLFloat, 32, 1}, shape};
}

static void compare(const MgbExecutable *jitted, int64_t rows,
                    int64_t columns) {
  int64_t shape[] = {rows, columns};
  std::vector<float> x(rows * columns), y(x.size()), weight(columns, 2),
      bias(columns, 1);
  for (size_t i = 0; i < x.size(); ++i)
    x[i] = float(i % 13);
  float epsilon = 1e-5F;
  DLTensor arguments[] = {
      describe(x.data(), 2, shape), describe(weight.data(), 1, shape + 1),
      describe(bias.data(), 1, shape + 1), describe(&epsilon, 0, nullptr)};
  DLTensor result = describe(y.data(), 2, shape);
  MgbCall call = {arguments, std::size(arguments), &result, 1};
  Contender contenders[] = {
      [&] { check(mgb_run_layer_norm(nullptr, &call, &status)); },
      [&] { check(mgbExecutableRun(jitted, nullptr, &call, &status)); }};
  std::vector<double> times = timeSideBySide(contenders);
  std::printf("| %ld x %ld | %.3f | %.3f |\n", rows, columns, times[0],
              times[1]);
}

int main() {
  std::ostringstream file;
  file << std::ifstream(MGB_LAYER_NORM).rdbuf();
  std::string source = file.str();
  MgbExecutable *jitted;
  check(mgbCompile(source.data(), source.size(), nullptr, &jitted, &status));
  std::puts("| Shape | Exported, us | JIT, us |\n|---|--:|--:|");
  compare(jitted, 1, 64);
  compare(jitted, 64, 768);
  compare(jitted, 1024, 1024);
  mgbExecutableDestroy(jitted);
}
