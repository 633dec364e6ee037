//===- OpenCL.cpp - Devices that take SPIR-V, through OpenCL 2.1 ----------===//
//
// Kernels take bare pointers with any offset, so memory is never a `cl_mem`: it
// is shared virtual memory, or the unified shared memory of SYCL.
//
//===----------------------------------------------------------------------===//

#include "OpenCLApi.h"
#include "Registry.h"

#include <algorithm>
#include <bit>
#include <list>
#include <memory>
#include <mutex>

using namespace mlir::mgb::runtime;

namespace {

struct Kernel {
  cl_kernel handle;
  /// A kernel object holds its arguments until it is enqueued.
  std::mutex mutex;
};

/// The program keeps its context alive, so no other can take its address.
struct Module {
  cl_program program;
  std::list<Kernel> kernels;
};

class OpenCLDriver : OpenCLApi {
public:
  MgbCode countDevices(int32_t *count, MgbStatus *status) {
    MgbCode code = findDevices(devices, status);
    defaultQueues.resize(devices.size());
    *count = int32_t(devices.size());
    return code;
  }

  MgbCode describeDevice(int32_t device, MgbDeviceInfo *info,
                         MgbStatus *) const {
    *info = devices[device].info;
    return MGB_OK;
  }

  /// A caller's queue decides the device. `state` is set if it is out of order.
  MgbCode enter(MgbQueue *queue, MgbStatus *status) {
    if (MgbCode code = queue->stream ? MGB_OK : useDefaultQueue(*queue, status))
      return code;
    cl_device_id id = nullptr;
    cl_command_queue_properties properties = 0;
    auto read = [&](cl_command_queue_info name, auto &value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
      return clGetCommandQueueInfo(getQueue(queue), name, sizeof value,
                                   static_cast<void *>(&value), nullptr);
    };
    if (MgbCode code = check("clGetCommandQueueInfo",
                             read(CL_QUEUE_CONTEXT, queue->context), status))
      return code;
    read(CL_QUEUE_DEVICE, id);
    read(CL_QUEUE_PROPERTIES, properties);
    auto device = std::ranges::find(devices, id, &OpenCLDevice::id);
    if (device == devices.end())
      return fail(status, MGB_NO_DEVICE,
                  "the queue must be on a whole device that takes SPIR-V and "
                  "has shared virtual memory");
    queue->device = int32_t(device - devices.begin());
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      queue->state = queue->stream;
    return MGB_OK;
  }

  void leave(const MgbQueue *queue) const {
    keepOrder(queue);
    clFlush(getQueue(queue));
  }

  MgbCode loadModule(const MgbQueue *queue, const void *image, size_t bytes,
                     void **module, MgbStatus *status) const {
    cl_int result;
    cl_program program =
        clCreateProgramWithIL(getContext(queue), image, bytes, &result);
    if (!program)
      return check("clCreateProgramWithIL", result, status);
    const OpenCLDevice &device = devices[queue->device];
    result = clBuildProgram(program, 1, &device.id, device.buildOptions,
                            nullptr, nullptr);
    if (result == CL_SUCCESS) {
      *module = new Module{program};
      return MGB_OK;
    }
    size_t logBytes = 0;
    clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, 0, nullptr,
                          &logBytes);
    std::string log(logBytes, '\0');
    clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, logBytes,
                          log.data(), nullptr);
    clReleaseProgram(program);
    return fail(status, MGB_DEVICE_ERROR,
                "clBuildProgram failed with OpenCL error %d: %s", result,
                log.c_str());
  }

  void unloadModule(void *handle) const {
    std::unique_ptr<Module> module(static_cast<Module *>(handle));
    for (const Kernel &kernel : module->kernels)
      clReleaseKernel(kernel.handle);
    clReleaseProgram(module->program);
  }

  MgbCode findKernel(const MgbQueue *, void *handle, const char *name,
                     void **kernel, MgbStatus *status) const {
    auto &module = *static_cast<Module *>(handle);
    cl_int result;
    if (cl_kernel created = clCreateKernel(module.program, name, &result)) {
      module.kernels.emplace_back().handle = created;
      *kernel = &module.kernels.back();
    }
    return check("clCreateKernel", result, status);
  }

  MgbCode launch(const MgbQueue *queue, void *handle, const MgbLaunch *launch,
                 const char *signature, const uint64_t *arguments,
                 MgbStatus *status) const {
    auto &kernel = *static_cast<Kernel *>(handle);
    std::scoped_lock lock(kernel.mutex);
    for (cl_uint i = 0; signature[i]; ++i)
      if (cl_int result =
              setArgument(queue, kernel.handle, i, signature[i], arguments[i]))
        return fail(status, MGB_DEVICE_ERROR,
                    "setting argument %u failed with OpenCL error %d", i,
                    result);
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; ++axis) {
      local[axis] = launch->block[axis];
      global[axis] = local[axis] * launch->grid[axis];
    }
    return check("clEnqueueNDRangeKernel",
                 clEnqueueNDRangeKernel(keepOrder(queue), kernel.handle, 3,
                                        nullptr, global, local, 0, nullptr,
                                        nullptr),
                 status);
  }

  MgbCode allocate(const MgbQueue *queue, size_t bytes, void **memory,
                   MgbStatus *status) const {
    *memory = clSVMAlloc(getContext(queue), CL_MEM_READ_WRITE, bytes,
                         /*alignment=*/0);
    return *memory ? MGB_OK
                   : fail(status, MGB_OUT_OF_MEMORY, "clSVMAlloc failed");
  }

  void deallocate(const MgbQueue *queue, void *memory) const {
    clEnqueueSVMFree(keepOrder(queue), 1, &memory, nullptr, nullptr, 0, nullptr,
                     nullptr);
  }

  MgbCode copy(const MgbQueue *queue, MgbCopyKind, void *to, const void *from,
               size_t bytes, MgbStatus *status) const {
    auto enqueue = isUnified(queue, to) || isUnified(queue, from)
                       ? devices[queue->device].copyUnified
                       : clEnqueueSVMMemcpy.address;
    return check("a copy",
                 enqueue(keepOrder(queue), CL_FALSE, to, from, bytes, 0,
                         nullptr, nullptr),
                 status);
  }

  MgbCode zero(const MgbQueue *queue, void *memory, size_t bytes,
               MgbStatus *status) const {
    auto enqueue = isUnified(queue, memory) ? devices[queue->device].fillUnified
                                            : clEnqueueSVMMemFill.address;
    const char pattern = 0;
    return check("a fill",
                 enqueue(keepOrder(queue), memory, &pattern, 1, bytes, 0,
                         nullptr, nullptr),
                 status);
  }

  MgbCode synchronize(const MgbQueue *queue, MgbStatus *status) const {
    return check("clFinish", clFinish(getQueue(queue)), status);
  }

private:
  static cl_command_queue getQueue(const MgbQueue *queue) {
    return static_cast<cl_command_queue>(queue->stream);
  }

  static cl_context getContext(const MgbQueue *queue) {
    return std::bit_cast<cl_context>(queue->context);
  }

  bool isUnified(const MgbQueue *queue, const void *pointer) const {
    return devices[queue->device].isUnified(getContext(queue), pointer);
  }

  /// The queue, made to finish what it has before it starts anything more.
  cl_command_queue keepOrder(const MgbQueue *queue) const {
    if (queue->state)
      clEnqueueBarrierWithWaitList(getQueue(queue), 0, nullptr, nullptr);
    return getQueue(queue);
  }

  cl_int setArgument(const MgbQueue *queue, cl_kernel kernel, cl_uint index,
                     char kind, const uint64_t &slot) const {
    // OpenCL has no empty buffer.
    if (kind == MGB_ARGUMENT_SHARED)
      return clSetKernelArg(kernel, index, std::max<size_t>(slot, 1), nullptr);
    if (kind != MGB_ARGUMENT_POINTER)
      return clSetKernelArg(kernel, index, kind - '0', &slot);
    auto *pointer = std::bit_cast<void *>(slot);
    return isUnified(queue, pointer)
               ? devices[queue->device].setUnifiedArgument(kernel, index,
                                                           pointer)
               : clSetKernelArgSVMPointer(kernel, index, pointer);
  }

  MgbCode useDefaultQueue(MgbQueue &queue, MgbStatus *status) {
    std::scoped_lock lock(mutex);
    cl_command_queue &shared = defaultQueues[queue.device];
    cl_device_id id = devices[queue.device].id;
    cl_int result = CL_SUCCESS;
    if (!shared) {
      cl_context context =
          clCreateContext(nullptr, 1, &id, nullptr, nullptr, &result);
      if (!context)
        return check("clCreateContext", result, status);
      shared =
          clCreateCommandQueueWithProperties(context, id, nullptr, &result);
      if (!shared)
        clReleaseContext(context);
    }
    queue.stream = shared;
    return check("clCreateCommandQueueWithProperties", result, status);
  }

  std::vector<OpenCLDevice> devices;
  std::mutex mutex;
  std::vector<cl_command_queue> defaultQueues;
};

} // namespace

const MgbDriver *mlir::mgb::runtime::createOpenCLDriver() {
  MgbDriver *table = makeTable(new OpenCLDriver, "opencl", kDLOpenCL);
  table->leave = kAsFunction<OpenCLDriver, &OpenCLDriver::leave>;
  table->unloadModule = kAsFunction<OpenCLDriver, &OpenCLDriver::unloadModule>;
  return table;
}
