//===- Fixtures.h - A compiled function, written by hand --------*- C++ -*-===//

#ifndef MGB_TEST_UNIT_RUNTIME_FIXTURES_H
#define MGB_TEST_UNIT_RUNTIME_FIXTURES_H

#include "Mgb/Runtime/Function.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

namespace mlir::mgb::test {

constexpr DLDataType kI32 = {kDLInt, 32, 1};

/// A view of int32 elements that owns its shape and strides.
struct Tensor {
  void *data;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides = {};
  DLDataType dtype = kI32;
  DLDeviceType device = kDLCPU;
  uint64_t byteOffset = 0;
  int deviceId = 0;

  DLTensor get() {
    return {data,
            {device, deviceId},
            int(shape.size()),
            dtype,
            shape.data(),
            strides.empty() ? nullptr : strides.data(),
            byteOffset};
  }
};

inline std::vector<int32_t> iota(size_t count) {
  std::vector<int32_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// `@f(%x: ?x?xi32) -> (x + 100, x + 200)`, as the compiler would describe it.
/// It takes at most 8 rows, and a workspace of 4096 bytes for each.
class AddConstants {
public:
  AddConstants() = default;
  AddConstants(const AddConstants &) = delete;

  /// Returns the message of a call that fails, else "".
  std::string call(Tensor x, Tensor first, Tensor second) {
    DLTensor tensors[] = {x.get(), first.get(), second.get()};
    MgbCall call = {tensors, 1, tensors + 1, 2, workspace, workspaceBytes};
    MgbStatus status;
    code = mgbRun(context, &call, &status, &function);
    return code == MGB_OK ? "" : status.message;
  }

  /// The addresses that the last call's generated code was given.
  static inline thread_local void *seen[3];

  static constexpr int64_t kDynamic[] = {MGB_DYNAMIC, MGB_DYNAMIC};
  MgbParameter parameters[3] = {
      {kI32, 0, 2, 4, kDynamic, nullptr, nullptr, 0},
      {kI32, MGB_PARAMETER_WRITTEN, 2, 4, kDynamic, nullptr, nullptr, 0},
      {kI32, MGB_PARAMETER_WRITTEN, 2, 4, kDynamic, nullptr, nullptr, 0}};
  MgbFunction function = {MGB_ABI_VERSION, 1,      2,  1, "f",
                          parameters,      shapes, run};
  const MgbContext *context = nullptr;
  void *workspace = nullptr;
  size_t workspaceBytes = 0;
  MgbCode code = MGB_OK;

private:
  static const char *shapes(MgbView *views, MgbShapeReport *report) {
    int64_t rows = views[0].shape[0];
    if (rows > 8) {
      *report = {0, true, rows, 8};
      return "too many rows";
    }
    for (int result : {1, 2})
      std::copy_n(views[0].shape, 2, views[result].shape);
    report->workspaceBytes = rows * 4096;
    return nullptr;
  }

  static void run(const MgbView *views, void *, const MgbContext *) {
    for (int i = 0; i < 3; ++i)
      seen[i] = views[i].data;
    for (int64_t row = 0; row < views[0].shape[0]; ++row) {
      for (int64_t column = 0; column < views[0].shape[1]; ++column) {
        auto at = [&](int i) -> int32_t & {
          return static_cast<int32_t *>(
              views[i].data)[row * views[i].strides[0] +
                             column * views[i].strides[1]];
        };
        int32_t x = at(0);
        at(1) = x + 100;
        at(2) = x + 200;
      }
    }
  }
};

} // namespace mlir::mgb::test

#endif // MGB_TEST_UNIT_RUNTIME_FIXTURES_H
