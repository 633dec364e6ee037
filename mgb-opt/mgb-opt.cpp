//===- mgb-opt.cpp - Runs passes on mgb IR --------------------------------===//

#include "Mgb/Dialect/Source.h"
#include "Mgb/Pipelines/Registration.h"
#include "Mgb/Support/Outputs.h"
#include "Mgb/Support/Tool.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  mgb::Tool tool("mgb-opt", argc, argv);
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
    return tool.finish(input.takeError());
  if (outputPath == "-")
    return asMainReturnCode(
        MlirOptMain(llvm::outs(), std::move(*input), registry, config));

  // A file appears only once it is whole, so it may be the input file.
  std::string output;
  llvm::raw_string_ostream stream(output);
  if (failed(MlirOptMain(stream, std::move(*input), registry, config)))
    return EXIT_FAILURE;
  return tool.finish(mgb::writeOutput(outputPath, output));
}
