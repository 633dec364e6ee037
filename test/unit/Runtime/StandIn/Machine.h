//===- Machine.h - Two GPUs that record their work --------------*- C++ -*-===//
//
// The stand-ins for CUDA and HIP are thin layers over this. Device memory is
// host memory, so copies really happen, but kernels compute nothing.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_TEST_UNIT_RUNTIME_STANDIN_MACHINE_H
#define MGB_TEST_UNIT_RUNTIME_STANDIN_MACHINE_H

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace mlir::mgb::test {

constexpr int kNumDevices = 2;
constexpr int kNumProcessors = 132;
constexpr int kMaxThreadsPerBlock = 1024;
constexpr int kThreadsPerProcessor = 2048;

/// A stream's address, in hexadecimal, ends in its device.
inline int getDeviceOf(const void *stream) { return uintptr_t(stream) % 16; }

/// These numbers mean the same in CUDA and HIP.
enum Result {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidImage = 200,
  InvalidContext = 201,
  NotFound = 500,
  CooperativeLaunchTooLarge = 720,
};

struct Kernel {
  std::string name;
  std::vector<int> argumentBytes;
  int device;
  unsigned maxSharedBytes;
};

struct Launch {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned sharedBytes;
  bool isCooperative;
};

/// Notes a call of a vendor's function, and returns the error that it must
/// give, if any.
int beginCall(const char *function);

/// Does `act`, which may return a result, unless the call is to fail.
template <typename Action>
int attempt(Action act, const char *function) {
  if (int failure = beginCall(function))
    return failure;
  if constexpr (std::is_void_v<decltype(act())>)
    return act(), Success;
  else
    return act();
}

uint64_t getContextId(int device);

/// The image is PTX, of which only the kernels' heads are read.
int loadModule(void *&module, const void *image);
int findKernel(Kernel *&kernel, void *module, const char *name,
               unsigned maxSharedBytes);
int launch(const Kernel &kernel, const Launch &launch, void *stream,
           void **arguments);
int allocate(void *&memory, size_t bytes, void *stream);
int deallocate(void *memory, void *stream);
int copy(const char *verb, void *to, const void *from, size_t bytes,
         void *stream);
int fill(void *memory, int value, size_t bytes, void *stream);
int synchronize(void *stream);

} // namespace mlir::mgb::test

#endif // MGB_TEST_UNIT_RUNTIME_STANDIN_MACHINE_H
