//===- mgb-run.cpp - Compiles a function and runs it ----------------------===//

#include "Mgb/Jit/Program.h"
#include "Mgb/Runner/Runner.h"
#include "Mgb/Support/Tool.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;
namespace cl = llvm::cl;

int main(int argc, char **argv) {
  mgb::Tool tool("mgb-run", argc, argv);
  const mgb::RunOptions defaults;
  cl::OptionCategory ours("Options");
  cl::opt<std::string> source(cl::Positional, cl::desc("<input file>"),
                              cl::Required, cl::cat(ours));
  cl::opt<std::string> function(
      "function", cl::desc("The function to run, if there are several"),
      cl::cat(ours));
  cl::list<std::string> inputs(
      "input", cl::desc("The next argument: a .npy file or a scalar"),
      cl::cat(ours));
  cl::list<std::string> outputs(
      "output",
      cl::desc("The next .npy file to write: results, then assigned buffers"),
      cl::cat(ours));
  cl::opt<std::string> device("device",
                              cl::desc("Where to run: cpu, cuda, hip, opencl "
                                       "or a plug-in, with an optional :INDEX"),
                              cl::init(defaults.device), cl::cat(ours));
  cl::opt<std::string> target(
      "target", cl::desc("The processor to compile for, such as x86-64-v3"),
      cl::cat(ours));
  cl::opt<bool> fuse("fuse", cl::desc("Let operators share kernels (default)"),
                     cl::init(true), cl::cat(ours));
  cl::opt<bool> vectorize(
      "vectorize",
      cl::desc("Threaded vector code (default), not scalar affine loops"),
      cl::init(true), cl::cat(ours));
  cl::opt<bool> check("check", cl::desc("Compare with the unfused affine path"),
                      cl::cat(ours));
  cl::opt<bool> benchmark("benchmark", cl::desc("Time compiling and calling"),
                          cl::cat(ours));
  cl::opt<unsigned> seed("seed", cl::desc("The seed of random inputs"),
                         cl::init(defaults.seed), cl::cat(ours));
  cl::opt<unsigned> extent("dynamic-extent",
                           cl::desc("Each '?' and index among random inputs"),
                           cl::init(defaults.dynamicExtent), cl::cat(ours));
  cl::HideUnrelatedOptions(ours);
  cl::ParseCommandLineOptions(argc, argv, "Compiles and runs mgb IR\n");

  llvm::Error error = mgb::runFile({.path = source,
                                    .function = function,
                                    .inputs = inputs,
                                    .outputs = outputs,
                                    .device = device,
                                    .cpu = {target, fuse, vectorize},
                                    .check = check,
                                    .benchmark = benchmark,
                                    .seed = seed,
                                    .dynamicExtent = extent},
                                   llvm::outs());
  if (!error.isA<mgb::DiagnosticError>())
    return tool.finish(std::move(error));
  llvm::errs() << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}
