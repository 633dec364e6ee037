//===- Intermediates.cpp - Keeping each stage in a file -------------------===//

#include "Intermediates.h"

#include "Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::mgb;
namespace fs = llvm::sys::fs;

static constexpr std::pair<Stage, StringLiteral> kFileNames[] = {
    {Stage::Operators, "0-operators.mlir"}, {Stage::Fused, "1-fused.mlir"},
    {Stage::Scheduled, "2-scheduled.mlir"}, {Stage::Loops, "3-loops.mlir"},
    {Stage::LLVMDialect, "4-llvm.mlir"},    {Stage::LLVMIR, "5-llvm.ll"},
    {Stage::Assembly, "6-assembly.s"},      {Stage::Object, "7-object.o"},
};

/// As much of a function's name as is sure to be a file name.
static std::string getStem(StringRef name) {
  constexpr size_t kMaxLength = 64;
  std::string stem = name.take_front(kMaxLength).str();
  std::ranges::replace_if(stem, std::not_fn(llvm::isAlnum), '_');
  return stem;
}

llvm::Error mgb::keepIntermediates(Program &program, const Request &request,
                                   StringRef parent) {
  auto refuse = [&](std::error_code cause) {
    return llvm::createStringError("cannot keep intermediate files in '" +
                                   parent + "': " + cause.message());
  };
  SmallString<128> prefix(
      {parent, "/mgb-", getStem(program.getFunction().getName())});
  SmallString<128> folder;
  if (std::error_code cause = fs::create_directories(parent))
    return refuse(cause);
  // A relative prefix would be put in the temporary folder.
  if (std::error_code cause = fs::make_absolute(prefix))
    return refuse(cause);
  if (std::error_code cause = fs::createUniqueDirectory(prefix, folder))
    return refuse(cause);

  for (auto [stage, name] : kFileNames) {
    llvm::Expected<std::string> contents = program.lower(request, stage);
    if (!contents)
      return contents.takeError();
    if (std::error_code cause =
            writePrivateFile(folder + "/" + name, *contents))
      return refuse(cause);
  }
  return llvm::Error::success();
}
