//===- mgb-opt.cpp - Runs passes on mgb IR --------------------------------===//

#include "Mgb/Dialect/Source.h"
#include "Mgb/Pipelines/Registration.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;

static int fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "mgb-opt") << message << "\n";
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  mgb::registerDialects(registry);
  mgb::registerPasses();

  auto [inputPath, outputPath] =
      registerAndParseCLIOptions(argc, argv, "mgb optimizer driver", registry);
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  auto input = mgb::loadSource(inputPath);
  if (!input)
    return fail(toString(input.takeError()));

  // The output appears only once it is whole, so it may be the input file.
  bool hasFailed = false;
  llvm::Error error = llvm::writeToOutput(outputPath, [&](raw_ostream &output) {
    hasFailed =
        failed(MlirOptMain(output, std::move(*input), registry, config));
    return hasFailed ? llvm::createStringError("") : llvm::Error::success();
  });
  if (!error)
    return EXIT_SUCCESS;
  std::string message = toString(std::move(error));
  return hasFailed ? EXIT_FAILURE : fail(message);
}
