//===- Machine.cpp - Two GPUs that record their work ----------------------===//

#include "Machine.h"

#include "Control.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <sstream>
#include <utility>

using namespace mlir::mgb::test;

namespace {

struct Module {
  std::string text;
  int device;
  std::list<Kernel> kernels;
  /// HIP holds on to the image.
  const void *image;
};

/// What the devices hold until the process ends, and is therefore no leak.
struct Holdings {
  static Holdings &get() {
    static auto *holdings = new Holdings;
    return *holdings;
  }

  std::mutex mutex;
  std::list<Module> modules;
  std::set<void *> allocations;
};

thread_local std::string events, calls;
thread_local int currentDevice = -1;
thread_local int callsBeforeFailure = -1;
thread_local int failure;
std::atomic<uint64_t> firstContextId = 1;

} // namespace

/// Work must go to a stream of the thread's own device.
static int record(const std::string &event, void *stream) {
  if (currentDevice < 0 ||
      (uintptr_t(stream) > 2 && getDeviceOf(stream) != currentDevice))
    return InvalidContext;
  std::ostringstream line;
  line << currentDevice << '/' << std::hex << uintptr_t(stream) << ' ' << event;
  events += line.str() + '\n';
  return Success;
}

static const char *take(std::string &text) {
  thread_local std::string taken;
  taken = std::exchange(text, "");
  return taken.c_str();
}

const char *standInTakeLog() { return take(events); }
const char *standInTakeCalls() { return take(calls); }
int standInGetDevice() { return currentDevice; }
void standInSetDevice(int device) { currentDevice = device; }
void standInReplaceContexts() { firstContextId += kNumDevices; }

int standInCountAllocations() {
  std::lock_guard lock(Holdings::get().mutex);
  return Holdings::get().allocations.size();
}

void standInFail(int skipped, int result) {
  callsBeforeFailure = skipped;
  failure = result;
}

namespace mlir::mgb::test {

int beginCall(const char *function) {
  calls.append(function).append(" ");
  if (callsBeforeFailure < 0)
    return Success;
  return callsBeforeFailure-- == 0 ? failure : Success;
}

uint64_t getContextId(int device) { return firstContextId + device; }

int loadModule(void *&module, const void *image) {
  std::string text = static_cast<const char *>(image);
  if (text.find(".entry") == std::string::npos)
    return InvalidImage;
  std::lock_guard lock(Holdings::get().mutex);
  module = &Holdings::get().modules.emplace_back(
      Module{text, currentDevice, {}, image});
  return record("load", nullptr);
}

int findKernel(Kernel *&kernel, void *module, const char *name,
               unsigned maxSharedBytes) {
  auto &[text, device, kernels, image] = *static_cast<Module *>(module);
  size_t begin = text.find(std::string(".entry ") + name + "(");
  if (begin == std::string::npos)
    return NotFound;
  kernel = &kernels.emplace_back(Kernel{name, {}, device, maxSharedBytes});
  // As in ".param .u64 x".
  std::istringstream head(text.substr(begin, text.find(')', begin) - begin));
  for (std::string word; head >> word;)
    if (word.ends_with(".param") && head >> word)
      kernel->argumentBytes.push_back(std::stoi(word.substr(2)) / 8);
  return Success;
}

int launch(const Kernel &kernel, const Launch &launch, void *stream,
           void **arguments) {
  const auto &[grid, block, sharedBytes, isCooperative] = launch;
  uint64_t blocks = uint64_t(grid[0]) * grid[1] * grid[2];
  uint64_t threads = uint64_t(block[0]) * block[1] * block[2];
  if (kernel.device != currentDevice)
    return InvalidContext;
  if (blocks == 0 || threads == 0 || threads > kMaxThreadsPerBlock ||
      sharedBytes > kernel.maxSharedBytes)
    return InvalidValue;
  if (isCooperative && blocks > kThreadsPerProcessor / threads * kNumProcessors)
    return CooperativeLaunchTooLarge;

  std::ostringstream event;
  event << (isCooperative ? "cooperate " : "launch ") << kernel.name << ' '
        << grid[0] << 'x' << grid[1] << 'x' << grid[2] << ' ' << block[0] << 'x'
        << block[1] << 'x' << block[2] << ' ' << sharedBytes;
  for (int bytes : kernel.argumentBytes) {
    uint64_t value = 0;
    std::memcpy(&value, *arguments++, bytes);
    event << ' ' << value;
  }
  return record(event.str(), stream);
}

int allocate(void *&memory, size_t bytes, void *stream) {
  if (bytes == 0)
    return InvalidValue;
  if (posix_memalign(&memory, 256, bytes) != 0)
    return OutOfMemory;
  std::lock_guard lock(Holdings::get().mutex);
  Holdings::get().allocations.insert(memory);
  return record("allocate " + std::to_string(bytes), stream);
}

int deallocate(void *memory, void *stream) {
  std::lock_guard lock(Holdings::get().mutex);
  Holdings::get().allocations.erase(memory);
  std::free(memory);
  return record("free", stream);
}

int copy(const char *verb, void *to, const void *from, size_t bytes,
         void *stream) {
  std::memcpy(to, from, bytes);
  return record(verb + (" " + std::to_string(bytes)), stream);
}

int fill(void *memory, int value, size_t bytes, void *stream) {
  std::memset(memory, value, bytes);
  return record("fill " + std::to_string(bytes), stream);
}

int synchronize(void *stream) { return record("wait", stream); }

} // namespace mlir::mgb::test
