//===- Kernels.cpp - From GPU kernels to what a device loads --------------===//

#include "Mgb/Export/Kernels.h"

#include "Mgb/Dialect/Kernels.h"
#include "Mgb/Export/LLVMIR.h"
#include "Toolkit.h"
#include "Translation.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace mlir;
using namespace mlir::mgb;

/// The first version that every ROCm since 5.3 loads, and that has the grid's
/// size among the implicit arguments.
static constexpr unsigned kAmdCodeObjectVersion = 500;

static void initializeGpuTargets() {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
#if LLVM_HAS_NVPTX_TARGET
    MGB_INITIALIZE_TARGET(NVPTX)
#endif
#if LLVM_HAS_AMDGPU_TARGET
    MGB_INITIALIZE_TARGET(AMDGPU)
#endif
#if LLVM_HAS_SPIRV_TARGET
    MGB_INITIALIZE_TARGET(SPIRV)
#endif
  });
}

/// Functions of a library are inlined only where their processors agree.
static void setProcessor(llvm::Module &module, TargetAttr device) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", device.getCpu());
    function.addFnAttr("target-features", device.getFeatures());
  }
}

static llvm::Expected<std::string>
compile(llvm::Module &module, llvm::TargetMachine &machine, TargetAttr device,
        KernelFormat format, StringRef toolkitPath) {
  const llvm::Triple &triple = machine.getTargetTriple();
  Toolkit toolkit(device, toolkitPath);
  if (triple.isAMDGCN())
    module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                         kAmdCodeObjectVersion);
  if (!triple.isSPIRV()) {
    if (llvm::Error error = toolkit.linkMaths(module))
      return error;
    setProcessor(module, device);
    runLLVMPipeline(module, machine, "default<O2>");
  }

  if (format == KernelFormat::LLVMIR)
    return llvm::to_string(module);
  bool isText = format == KernelFormat::Assembly || triple.isNVPTX();
  auto type = isText ? llvm::CodeGenFileType::AssemblyFile
                     : llvm::CodeGenFileType::ObjectFile;
  if (triple.isSPIRV())
    return emitSpirv(module, machine, type);
  std::string code = emitMachineCode(module, machine, type);
  bool isFinished = format == KernelFormat::Assembly ||
                    (triple.isNVPTX() && format == KernelFormat::Loadable);
  if (isFinished)
    return code;
  return toolkit.finish(code);
}

FailureOr<std::string> mgb::compileKernels(ModuleOp module, KernelFormat format,
                                           StringRef toolkitPath) {
  auto kernels = module.lookupSymbol<ModuleOp>(kKernelModuleName);
  if (!kernels)
    return module.emitError("has no kernels: run --mgb-gpu-pipeline first");
  initializeGpuTargets();
  TargetAttr device = getOrSetDevice(module);
  std::unique_ptr<llvm::TargetMachine> machine =
      createTargetMachine(device, module.getLoc());
  if (!machine)
    return failure();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateToLLVMIR(kernels, *machine, context);
  if (!translated)
    return failure();
  llvm::Expected<std::string> code =
      compile(*translated, *machine, device, format, toolkitPath);
  if (!code)
    return emitError(module.getLoc(), toString(code.takeError()));
  return *code;
}

void mgb::embedKernels(ModuleOp module, StringRef image) {
  SymbolTable symbols(module);
  if (Operation *kernels = symbols.lookup(kKernelModuleName))
    symbols.erase(kernels);
  auto table = symbols.lookup<LLVM::GlobalOp>(kRuntimeModuleName);
  if (!table || !table.getInitializerBlock())
    return;

  ImplicitLocOpBuilder builder(module.getLoc(), module.getContext());
  auto bytes = LLVM::GlobalOp::create(
      builder, LLVM::LLVMArrayType::get(builder.getI8Type(), image.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "mgb.image",
      builder.getStringAttr(image), /*alignment=*/16);
  symbols.insert(bytes);

  // The image and its size are the members of an `MgbModule` after the first.
  Operation *returnOp = table.getInitializerBlock()->getTerminator();
  builder.setInsertionPoint(returnOp);
  Value address = LLVM::AddressOfOp::create(builder, bytes);
  Value size = LLVM::ConstantOp::create(builder, builder.getI64Type(),
                                        static_cast<int64_t>(image.size()));
  Value value = returnOp->getOperand(0);
  value = LLVM::InsertValueOp::create(builder, value, address, 1);
  returnOp->setOperand(0, LLVM::InsertValueOp::create(builder, value, size, 2));
}
