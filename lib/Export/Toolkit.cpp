//===- Toolkit.cpp - What GPU vendors' installations supply ---------------===//

#include "Toolkit.h"

#include "llvm/IR/Constants.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace mlir::mgb;
namespace fs = llvm::sys::fs;

static StringRef getVariable(bool isCuda) {
  return isCuda ? "CUDA_HOME" : "ROCM_PATH";
}

Toolkit::Toolkit(TargetAttr device, StringRef path)
    : device(device), isCuda(llvm::Triple(device.getTriple()).isNVPTX()),
      root(path) {
  if (root.empty())
    root = llvm::sys::Process::GetEnv(getVariable(isCuda))
               .value_or(isCuda ? "/usr/local/cuda" : "/opt/rocm");
}

llvm::Error Toolkit::reportMissing(StringRef what) const {
  return llvm::createStringError(
      "compiling for " + device.getCpu() + " needs " + what +
      ", which is not under '" + root + "': set " + getVariable(isCuda) +
      " to an installation of " + (isCuda ? "the CUDA Toolkit" : "ROCm"));
}

llvm::Expected<std::string> Toolkit::findLibrary() const {
  StringRef file =
      isCuda ? "nvvm/libdevice/libdevice.10.bc" : "amdgcn/bitcode/ocml.bc";
  // The second is where Debian's packages put it.
  for (StringRef folder : {StringRef(root), {"/usr/lib/x86_64-linux-gnu"}}) {
    std::string path = (folder + "/" + file).str();
    if (fs::exists(path))
      return path;
  }
  return reportMissing(file);
}

llvm::Expected<std::string> Toolkit::findProgram(StringRef name,
                                                 StringRef folder) const {
  std::string inToolkit = (root + "/" + folder).str();
  auto path =
      llvm::sys::findProgramByName(name, {inToolkit, MGB_LLVM_TOOLS_DIR});
  if (!path)
    path = llvm::sys::findProgramByName(name);
  if (path)
    return *path;
  return reportMissing((folder + "/" + name).str());
}

/// OCML reads its options from constants. Those that are 0 ask for exactness.
void Toolkit::configureOcml(llvm::Module &module) const {
  llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(device.getCpu());
  llvm::StringMap<uint64_t> options{
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_wavefrontsize64", device.getWarpSize() == 64},
      {"__oclc_ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
  };
  for (llvm::GlobalVariable &global : module.globals()) {
    if (!global.isDeclaration() || !global.getName().starts_with("__oclc_"))
      continue;
    global.setInitializer(llvm::ConstantInt::get(
        global.getValueType(), options.lookup(global.getName())));
    global.setConstant(true);
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

llvm::Error Toolkit::linkMaths(llvm::Module &module) const {
  auto isMissing = [](const llvm::Function &function) {
    return function.isDeclaration() && !function.isIntrinsic() &&
           !function.use_empty();
  };
  if (llvm::none_of(module, isMissing))
    return llvm::Error::success();
  llvm::Expected<std::string> path = findLibrary();
  if (!path)
    return path.takeError();
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(*path, diagnostic, module.getContext());
  if (!library)
    return llvm::createStringError("cannot read '" + *path +
                                   "': " + diagnostic.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  auto hide = [](llvm::Module &linked, const llvm::StringSet<> &names) {
    llvm::internalizeModule(linked, [&](const llvm::GlobalValue &value) {
      return !names.contains(value.getName());
    });
  };
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded, hide))
    return llvm::createStringError("cannot link '" + *path + "'");
  if (!isCuda)
    configureOcml(module);
  return llvm::Error::success();
}

namespace {
struct TemporaryFile {
  std::error_code create() {
    std::error_code error = fs::createTemporaryFile("mgb", "tmp", path);
    if (!error)
      remover.setFile(path);
    return error;
  }

  std::string read() const {
    auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : std::string();
  }

  SmallString<64> path;
  llvm::FileRemover remover;
};
} // namespace

llvm::Expected<std::string> Toolkit::finish(StringRef input) const {
  llvm::Expected<std::string> program =
      isCuda ? findProgram("ptxas", "bin") : findProgram("ld.lld", "llvm/bin");
  if (!program)
    return program.takeError();
  TemporaryFile source, result, log;
  for (TemporaryFile *file : {&source, &result, &log}) {
    if (std::error_code error = file->create())
      return llvm::createStringError("cannot make a temporary file: " +
                                     error.message());
  }
  if (std::error_code error =
          llvm::sys::writeFileWithEncoding(source.path, input))
    return llvm::createFileError(source.path, error);

  SmallVector<StringRef> arguments{*program, source.path, "-o", result.path};
  if (isCuda)
    arguments.append({"--gpu-name", device.getCpu()});
  else
    arguments.append({"-shared", "--no-undefined"});
  std::string reason;
  if (llvm::sys::ExecuteAndWait(
          *program, arguments, /*Env=*/std::nullopt,
          {StringRef(), StringRef(log.path), StringRef(log.path)},
          /*SecondsToWait=*/0, /*MemoryLimit=*/0, &reason) != 0)
    return llvm::createStringError(*program + " failed: " + reason +
                                   log.read());
  return result.read();
}
