//===- OpenCLApi.h - OpenCL's loader and devices ----------------*- C++ -*-===//

#ifndef MGB_LIB_RUNTIME_DRIVERS_OPENCLAPI_H
#define MGB_LIB_RUNTIME_DRIVERS_OPENCLAPI_H

#include "Vendor.h"

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl_ext.h>

#include <vector>

namespace mlir::mgb::runtime {

/// A device that takes SPIR-V and bare pointers.
struct OpenCLDevice {
  cl_device_id id;
  MgbDeviceInfo info;
  const char *buildOptions;
  /// For unified shared memory, which SYCL allocates. Null if it has none.
  clGetMemAllocInfoINTEL_fn getUnifiedInfo;
  clSetKernelArgMemPointerINTEL_fn setUnifiedArgument;
  clEnqueueMemcpyINTEL_fn copyUnified;
  clEnqueueMemFillINTEL_fn fillUnified;

  /// Any other pointer is to shared virtual memory.
  bool isUnified(cl_context context, const void *pointer) const;
};

struct OpenCLApi {
  /// The usable devices of all platforms, GPUs first.
  MgbCode findDevices(std::vector<OpenCLDevice> &devices,
                      MgbStatus *status) const;

  /// Turns the result of the named function into a status.
  static MgbCode check(const char *function, cl_int result, MgbStatus *status);

  Library library{"libOpenCL.so.1"};
// NOLINTBEGIN(bugprone-macro-parentheses): the name is declared.
#define MGB_IMPORT(name)                                                       \
  Symbol<decltype(::name)> name { library, #name }
  MGB_IMPORT(clBuildProgram);
  MGB_IMPORT(clCreateCommandQueueWithProperties);
  MGB_IMPORT(clCreateContext);
  MGB_IMPORT(clCreateKernel);
  MGB_IMPORT(clCreateProgramWithIL);
  MGB_IMPORT(clEnqueueBarrierWithWaitList);
  MGB_IMPORT(clEnqueueNDRangeKernel);
  MGB_IMPORT(clEnqueueSVMFree);
  MGB_IMPORT(clEnqueueSVMMemFill);
  MGB_IMPORT(clEnqueueSVMMemcpy);
  MGB_IMPORT(clFinish);
  MGB_IMPORT(clFlush);
  MGB_IMPORT(clGetCommandQueueInfo);
  MGB_IMPORT(clGetDeviceIDs);
  MGB_IMPORT(clGetDeviceInfo);
  MGB_IMPORT(clGetExtensionFunctionAddressForPlatform);
  MGB_IMPORT(clGetPlatformIDs);
  MGB_IMPORT(clGetProgramBuildInfo);
  MGB_IMPORT(clReleaseContext);
  MGB_IMPORT(clReleaseKernel);
  MGB_IMPORT(clReleaseProgram);
  MGB_IMPORT(clSVMAlloc);
  MGB_IMPORT(clSetKernelArg);
  MGB_IMPORT(clSetKernelArgSVMPointer);
#undef MGB_IMPORT
  // NOLINTEND(bugprone-macro-parentheses)
};

} // namespace mlir::mgb::runtime

#endif // MGB_LIB_RUNTIME_DRIVERS_OPENCLAPI_H
