//===- Nvrtc.cpp - NVIDIA's compiler, loaded at run time ------------------===//

#include "Nvrtc.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Process.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::mgb;

/// The library is never unloaded, so opening it again costs little.
static llvm::Expected<void *> openLibrary(std::string root) {
  if (root.empty())
    root = llvm::sys::Process::GetEnv("CUDA_HOME").value_or("");
  SmallVector<std::string> folders = {root + "/lib64/", root + "/lib/"};
  if (root.empty())
    folders = {"", "/usr/local/cuda/lib64/"};
  for (const std::string &folder : folders)
    for (const char *file : {"libnvrtc.so.13", "libnvrtc.so.12"})
      if (void *library = dlopen((folder + file).c_str(), RTLD_NOW))
        return library;
  return llvm::createStringError(
      "the NVRTC backend needs libnvrtc 12 or 13, which is not " +
      (root.empty() ? "installed" : "under '" + root + "'") +
      ": install nvidia-cuda-nvrtc with pip, or set CUDA_HOME to an "
      "installation of the CUDA Toolkit");
}

namespace {

/// The part of nvrtc.h that is used. A result of 0 is success.
struct Api {
  using Program = struct Opaque *;

  /// Two functions that give a program's log or code.
  struct Text {
    int (*getSize)(Program, size_t *);
    int (*get)(Program, char *);

    std::string read(Program program) const {
      size_t size = 0;
      getSize(program, &size);
      std::string text(size, '\0');
      return size > 0 && get(program, text.data()) == 0 ? text : "";
    }
  };

  template <typename Function>
  void find(Function *&function, const Twine &name) {
    function = reinterpret_cast<Function *>(dlsym(library, name.str().c_str()));
    if (!function)
      missing = name.str();
  }

  void find(Text &text, StringRef name) {
    find(text.getSize, name + "Size");
    find(text.get, name);
  }

  explicit Api(void *library) : library(library) {
    find(getVersion, "nvrtcVersion");
    find(describeError, "nvrtcGetErrorString");
    find(create, "nvrtcCreateProgram");
    find(compile, "nvrtcCompileProgram");
    find(destroy, "nvrtcDestroyProgram");
    find(log, "nvrtcGetProgramLog");
    find(ptx, "nvrtcGetPTX");
    find(cubin, "nvrtcGetCUBIN");
  }

  void *library;
  std::string missing;
  int (*getVersion)(int *major, int *minor);
  const char *(*describeError)(int result);
  int (*create)(Program *, const char *source, const char *name, int numHeaders,
                const char *const *headers, const char *const *includeNames);
  int (*compile)(Program, int numOptions, const char *const *options);
  int (*destroy)(Program *);
  Text log, ptx, cubin;
};

} // namespace

llvm::Expected<std::string> mgb::compileWithNvrtc(const std::string &source,
                                                  StringRef chip,
                                                  NvrtcOutput output,
                                                  StringRef toolkit) {
  llvm::Expected<void *> library = openLibrary(toolkit.str());
  if (!library)
    return library.takeError();
  Api api(*library);
  if (!api.missing.empty())
    return llvm::createStringError("libnvrtc lacks " + api.missing);

  Api::Program program = nullptr;
  if (int result = api.create(&program, source.c_str(), "kernels.cu", 0,
                              nullptr, nullptr))
    return llvm::createStringError(Twine("NVRTC failed: ") +
                                   api.describeError(result));
  llvm::scope_exit destroy([&] { api.destroy(&program); });

  bool isPtx = output == NvrtcOutput::Ptx;
  std::string architecture =
      (isPtx ? "-arch=compute_" : "-arch=sm_") + chip.split('_').second.str();
  SmallVector<const char *> options = {architecture.c_str(),
                                       "--disable-warnings"};
  // Its cache would only repeat ours, and calls into the driver.
  if (int major = 0, minor = 0; !api.getVersion(&major, &minor) && major >= 13)
    options.push_back("--no-cache");
  if (int result = api.compile(program, int(options.size()), options.data()))
    return llvm::createStringError("NVRTC cannot compile for " + chip + ": " +
                                   api.describeError(result) + "\n" +
                                   api.log.read(program).c_str());
  if (isPtx)
    return StringRef(api.ptx.read(program)).rtrim('\0').str();
  return api.cubin.read(program);
}
