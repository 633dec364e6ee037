//===- mgb-translate.cpp - Compiles mgb IR to other languages -------------===//

#include "Mgb/Dialect/Source.h"
#include "Mgb/Export/LLVMIR.h"
#include "Mgb/Pipelines/CpuPipeline.h"
#include "Mgb/Pipelines/Registration.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
namespace cl = llvm::cl;

static int fail(llvm::Error error) {
  llvm::WithColor::error(llvm::errs(), "mgb-translate")
      << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  cl::OptionCategory ours("Options");
  cl::opt<std::string> inputPath(cl::Positional, cl::desc("<input file>"),
                                 cl::init("-"), cl::cat(ours));
  cl::opt<std::string> outputPath("o", cl::desc("Output file"), cl::init("-"),
                                  cl::value_desc("file"), cl::cat(ours));
  cl::opt<std::string> target(
      "target", cl::desc("native, aarch64, or an x86-64 processor"),
      cl::cat(ours));
  cl::opt<bool> toLLVMIR("mgb-to-llvmir", cl::desc("Write LLVM IR"),
                         cl::Required, cl::cat(ours));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv, "Compiles mgb IR\n");

  auto source = mgb::loadSource(inputPath);
  if (!source)
    return fail(source.takeError());
  DialectRegistry registry;
  mgb::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sourceMgr;
  SourceMgrDiagnosticHandler handler(sourceMgr, &context);
  OwningOpRef<ModuleOp> module =
      mgb::parseSource(std::move(*source), sourceMgr, &context);
  PassManager pm(&context);
  mgb::buildCpuPipeline(pm, {.target = target});
  if (!module || failed(pm.run(*module)))
    return EXIT_FAILURE;

  llvm::LLVMContext llvmContext;
  auto machine = mgb::createTargetMachine(*module);
  auto exported =
      machine ? mgb::exportLLVMIR(*module, *machine, llvmContext) : nullptr;
  if (!exported)
    return EXIT_FAILURE;
  llvm::Error error = llvm::writeToOutput(outputPath, [&](raw_ostream &output) {
    output << *exported;
    return llvm::Error::success();
  });
  return error ? fail(std::move(error)) : EXIT_SUCCESS;
}
