//===- Expression.cpp - A function apart from its names -------------------===//

#include "Expression.h"

#include "Mgb/Dialect/Ops.h"
#include "Mgb/Transforms/Places.h"
#include "Modules.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::mgb;

Expression Expression::extract(func::FuncOp function) {
  auto module = function->getParentOfType<ModuleOp>();
  module.removeSymNameAttr();
  module.walk([](Operation *op) {
    if (isa_and_nonnull<MgbDialect>(op->getDialect()))
      op->removeDiscardableAttr("name");
  });

  // Printing renumbers the values and omits the locations.
  StringAttr name = function.getSymNameAttr();
  function.setSymName("");
  std::string text =
      printModule(module, OpPrintingFlags().printGenericOpForm());
  function.setSymNameAttr(name);
  std::vector<std::string> externals;
  for (ExternOp prototype : module.getOps<ExternOp>())
    externals.push_back(prototype.getSymName().str());
  return {digestOf({text}), name.str(), externals, numberPlaces(module)};
}

// The fields end up in C strings, so nothing after a null byte matters.
std::string Expression::serialize() const {
  std::string bytes =
      digest + '\0' + name.c_str() + '\0' + llvm::join(externals, " ");
  for (const std::string &place : places)
    (bytes += '\0') += place.c_str();
  return bytes;
}

std::optional<Expression> Expression::deserialize(StringRef bytes) {
  SmallVector<StringRef> fields;
  bytes.split(fields, '\0');
  if (fields.size() < 3)
    return std::nullopt;
  SmallVector<StringRef> externals;
  llvm::SplitString(fields[2], externals);
  return Expression{fields[0].str(),
                    fields[1].str(),
                    {externals.begin(), externals.end()},
                    {fields.begin() + 3, fields.end()}};
}
