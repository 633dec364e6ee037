//===- StreamDriver.h - What CUDA and HIP have in common --------*- C++ -*-===//
//
// HIP mirrors CUDA's driver API under other names. Their functions are declared
// here so that mgb builds without either; test/unit/Runtime/StandIn calls them
// across the vendors' own declarations.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_RUNTIME_DRIVERS_STREAMDRIVER_H
#define MGB_LIB_RUNTIME_DRIVERS_STREAMDRIVER_H

#include "Vendor.h"

#include <utility>

namespace mlir::mgb::runtime {

class StreamDriver {
public:
  enum class Api : uint8_t { Cuda, Hip };

  StreamDriver(Api api, Library library)
      : api(api), library(std::move(library)) {}
  virtual ~StreamDriver() = default;

  MgbCode countDevices(int32_t *count, MgbStatus *status) const;
  MgbCode launch(const MgbQueue *queue, void *kernel, const MgbLaunch *launch,
                 const char *signature, const uint64_t *arguments,
                 MgbStatus *status) const;
  MgbCode getOccupancy(void *kernel, int32_t threads, size_t sharedBytes,
                       int32_t *blocks, MgbStatus *status) const;
  MgbCode allocate(const MgbQueue *queue, size_t bytes, void **memory,
                   MgbStatus *status) const;
  void deallocate(const MgbQueue *queue, void *memory) const;
  MgbCode copy(const MgbQueue *queue, MgbCopyKind kind, void *to,
               const void *from, size_t bytes, MgbStatus *status) const;
  MgbCode zero(const MgbQueue *queue, void *memory, size_t bytes,
               MgbStatus *status) const;
  MgbCode synchronize(const MgbQueue *queue, MgbStatus *status) const;

  /// It has no `unloadModule`: a graph that the caller captured may hold a
  /// module's kernels for as long as the process lives.
  template <typename T>
  static const MgbDriver *create(const char *name, DLDeviceType deviceType) {
    MgbDriver *table = makeTable(new T, name, deviceType);
    table->leave = kAsFunction<T, &T::leave>;
    table->getOccupancy = kAsFunction<T, &T::getOccupancy>;
    return table;
  }

protected:
  /// The numbers of the attributes that `MgbDeviceInfo` has.
  struct Attributes {
    int warpSize;
    int numProcessors;
    int maxThreadsPerBlock;
    int hasCooperativeLaunch;
    int sharedBytesPerBlock;
  };

  MgbCode describe(int device, const Attributes &attributes,
                   MgbDeviceInfo &info, MgbStatus *status) const;

  /// Null if the result is unknown.
  virtual const char *getErrorName(int result) const = 0;

  template <typename... Parameters>
  MgbCode call(MgbStatus *status, const Symbol<int(Parameters...)> &function,
               std::type_identity_t<Parameters>... arguments) const {
    int result = function(arguments...);
    return result == 0 ? MGB_OK : report(function.name, result, status);
  }

  const char *pick(const char *cuda, const char *hip) const {
    return api == Api::Cuda ? cuda : hip;
  }

  const Api api;
  Library library;
  Symbol<int(int *value, int attribute, int device)> getAttribute{
      library, pick("cuDeviceGetAttribute", "hipDeviceGetAttribute")};
  Symbol<int(void **kernel, void *module, const char *name)> getFunction{
      library, pick("cuModuleGetFunction", "hipModuleGetFunction")};

private:
  [[gnu::cold]] MgbCode report(const char *function, int result,
                               MgbStatus *status) const;

  using Copy = int(void *to, const void *from, size_t bytes, void *stream);

  Symbol<int(unsigned flags)> init{library, pick("cuInit", "hipInit")};
  Symbol<int(int *count)> getCount{
      library, pick("cuDeviceGetCount", "hipGetDeviceCount")};
  Symbol<int(char *name, int bytes, int device)> getName{
      library, pick("cuDeviceGetName", "hipDeviceGetName")};
  Symbol<int(void *kernel, unsigned, unsigned, unsigned, unsigned, unsigned,
             unsigned, unsigned sharedBytes, void *stream, void **arguments,
             void **extra)>
      launchKernel{library, pick("cuLaunchKernel", "hipModuleLaunchKernel")};
  Symbol<int(void *kernel, unsigned, unsigned, unsigned, unsigned, unsigned,
             unsigned, unsigned sharedBytes, void *stream, void **arguments)>
      launchCooperative{library, pick("cuLaunchCooperativeKernel",
                                      "hipModuleLaunchCooperativeKernel")};
  Symbol<int(int *blocks, void *kernel, int threads, size_t sharedBytes)>
      getMaxBlocks{library,
                   pick("cuOccupancyMaxActiveBlocksPerMultiprocessor",
                        "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor")};
  Symbol<int(void **memory, size_t bytes, void *stream)> allocateAsync{
      library, pick("cuMemAllocAsync", "hipMallocAsync")};
  Symbol<int(void *memory, void *stream)> freeAsync{
      library, pick("cuMemFreeAsync", "hipFreeAsync")};
  /// By `MgbCopyKind`.
  Symbol<Copy> copies[3] = {
      {library, pick("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync")},
      {library, pick("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync")},
      {library, pick("cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync")}};
  Symbol<int(void *memory, unsigned char value, size_t bytes, void *stream)>
      setAsync{library, pick("cuMemsetD8Async", "hipMemsetD8Async")};
  Symbol<int(void *stream)> synchronizeStream{
      library, pick("cuStreamSynchronize", "hipStreamSynchronize")};
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_DRIVERS_STREAMDRIVER_H
