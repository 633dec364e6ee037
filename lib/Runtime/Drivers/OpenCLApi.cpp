//===- OpenCLApi.cpp - OpenCL's loader and devices ------------------------===//

#include "OpenCLApi.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

using namespace mlir::mgb::runtime;

MgbCode OpenCLApi::check(const char *function, cl_int result,
                         MgbStatus *status) {
  if (result == CL_SUCCESS)
    return MGB_OK;
  bool isMemory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                  result == CL_OUT_OF_HOST_MEMORY;
  return fail(status, isMemory ? MGB_OUT_OF_MEMORY : MGB_DEVICE_ERROR,
              "%s failed with OpenCL error %d", function, result);
}

bool OpenCLDevice::isUnified(cl_context context, const void *pointer) const {
  cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
  if (getUnifiedInfo && pointer)
    getUnifiedInfo(context, pointer, CL_MEM_ALLOC_TYPE_INTEL, sizeof type,
                   &type, nullptr);
  return type != CL_MEM_TYPE_UNKNOWN_INTEL;
}

namespace {

/// Reads a device's properties. One that it does not have is zero, or empty.
struct Inspector {
  template <typename T>
  std::vector<T> list(cl_device_info name) const {
    size_t bytes = 0;
    api.clGetDeviceInfo(device, name, 0, nullptr, &bytes);
    std::vector<T> values(bytes / sizeof(T));
    api.clGetDeviceInfo(device, name, bytes, values.data(), nullptr);
    return values;
  }

  template <typename T>
  T get(cl_device_info name) const {
    std::vector<T> values = list<T>(name);
    return values.empty() ? T() : values.front();
  }

  std::string text(cl_device_info name) const {
    std::vector<char> letters = list<char>(name);
    return {letters.begin(), std::ranges::find(letters, '\0')};
  }

  bool mentions(cl_device_info name, const char *word) const {
    return text(name).find(word) != std::string::npos;
  }

  /// Null if the device is usable.
  const char *getLack() const {
    if (!mentions(CL_DEVICE_IL_VERSION, "SPIR-V"))
      return "takes no SPIR-V";
    if (!get<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES))
      return "has no shared virtual memory";
    if (get<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64)
      return "has no 64-bit addresses";
    if (getWarpSize() == 0)
      return "lets no kernel choose sub-groups of 4 to 32";
    return nullptr;
  }

  /// Kernels state their subgroups' size. Zero if none will do.
  int32_t getWarpSize() const {
    constexpr size_t kLeast = 4, kPreferred = 32;
    size_t best = 0;
    for (size_t size : list<size_t>(CL_DEVICE_SUB_GROUP_SIZES_INTEL))
      if (size >= kLeast && size <= kPreferred)
        best = std::max(best, size);
    return int32_t(best);
  }

  OpenCLDevice describe(cl_platform_id platform) const {
    OpenCLDevice described = {device};
    described.info = {.target = "spirv",
                      .warpSize = getWarpSize(),
                      .numProcessors =
                          int32_t(get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)),
                      .maxThreadsPerBlock =
                          int32_t(get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
                      .sharedBytesPerBlock =
                          int64_t(get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE))};
    std::snprintf(described.info.name, sizeof described.info.name, "%s",
                  text(CL_DEVICE_NAME).c_str());
    bool roundsCorrectly =
        get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    described.buildOptions =
        roundsCorrectly ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";

    auto import = [&]<typename T>(T &function, const char *name) {
      function = reinterpret_cast<T>(
          api.clGetExtensionFunctionAddressForPlatform(platform, name));
    };
    if (mentions(CL_DEVICE_EXTENSIONS, "cl_intel_unified_shared_memory")) {
      import(described.getUnifiedInfo, "clGetMemAllocInfoINTEL");
      import(described.setUnifiedArgument, "clSetKernelArgMemPointerINTEL");
      import(described.copyUnified, "clEnqueueMemcpyINTEL");
      import(described.fillUnified, "clEnqueueMemFillINTEL");
    }
    return described;
  }

  const OpenCLApi &api;
  cl_device_id device;
};

} // namespace

/// A platform brings its own clang, whose symbols have no versions and would
/// bind to another LLVM in the global scope, such as the JIT's. Loading it
/// before OpenCL's loader does lets it keep to its own.
static MgbCode shieldPlatformsFromLLVM(MgbStatus *status) {
  // RTLD_DEFAULT would also search what was loaded along with this library.
  void *globalScope = dlopen(nullptr, RTLD_LAZY);
  if (!dlsym(globalScope, "LLVMContextCreate"))
    return MGB_OK;
  // A sanitizer ends the process that asks for RTLD_DEEPBIND.
  if (dlsym(globalScope, "__asan_init") || dlsym(globalScope, "__tsan_init"))
    return fail(status, MGB_NO_DEVICE,
                "OpenCL cannot be loaded into a program that is linked to both "
                "LLVM and a sanitizer");
  const char *chosen = std::getenv("OCL_ICD_VENDORS");
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator(
           chosen && *chosen ? chosen : "/etc/OpenCL/vendors", ignored)) {
    std::string library;
    if (entry.path().extension() == ".icd" &&
        std::getline(std::ifstream(entry.path()), library))
      dlopen(library.c_str(), RTLD_LAZY | RTLD_DEEPBIND);
  }
  return MGB_OK;
}

MgbCode OpenCLApi::findDevices(std::vector<OpenCLDevice> &devices,
                               MgbStatus *status) const {
  if (MgbCode code = library.check(status))
    return code;
  if (MgbCode code = shieldPlatformsFromLLVM(status))
    return code;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0)
    return fail(status, MGB_NO_DEVICE, "no OpenCL platform is installed");
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);

  std::string refusals;
  int numGpus = 0;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count))
      continue;
    std::vector<cl_device_id> ids(count);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    for (cl_device_id id : ids) {
      Inspector inspector{*this, id};
      if (const char *lack = inspector.getLack())
        refusals += "; " + inspector.text(CL_DEVICE_NAME) + " " + lack;
      else if (inspector.get<cl_device_type>(CL_DEVICE_TYPE) &
               CL_DEVICE_TYPE_GPU)
        devices.insert(devices.begin() + numGpus++,
                       inspector.describe(platform));
      else
        devices.push_back(inspector.describe(platform));
    }
  }
  if (devices.empty())
    return fail(status, MGB_NO_DEVICE, "no platform has one that is usable%s",
                refusals.c_str());
  return MGB_OK;
}
