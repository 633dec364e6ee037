//===- ToEmitC.cpp - A module as C, or its kernels as CUDA C++ ------------===//

#include "BodyConverter.h"
#include "Entries.h"
#include "Expressions.h"
#include "Preludes.h"

#include "Mgb/Codegen/SourceFunctions.h"
#include "Mgb/Conversion/Passes.h"
#include "Mgb/Dialect/Kernels.h"
#include "Mgb/Dialect/Ops.h"
#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Signature.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_LOWERTOEMITCPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

namespace {

class FileConverter {
public:
  FileConverter(Operation *source, Language language, Block &file)
      : c(source->getLoc(), language), source(source) {
    c.setInsertionPointToEnd(&file);
  }

  LogicalResult run();

private:
  void renameLocalFunctions();
  SmallVector<std::string> getSpecifiers(FunctionOpInterface function) const;
  FailureOr<emitc::FuncOp> declare(FunctionOpInterface function);
  LogicalResult define(FunctionOpInterface function, emitc::FuncOp copy,
                       const SymbolTable &symbols);
  LogicalResult convert(FunctionOpInterface function,
                        const SymbolTable &symbols);

  auto getFunctions() const {
    return source->getRegion(0).getOps<FunctionOpInterface>();
  }

  CBuilder c;
  Operation *source;
  DenseSet<StringAttr> shapeFunctions;
  DenseSet<StringAttr> pasted;
  /// The callees so far. One that is defined later needs a declaration.
  DenseSet<StringRef> called;
  Operation *endOfDeclarations = nullptr;
};

} // namespace

/// A user's name may be any text, or that of something in C's headers.
void FileConverter::renameLocalFunctions() {
  DenseMap<StringAttr, StringAttr> names;
  for (auto function : source->getRegion(0).getOps<func::FuncOp>()) {
    if (function.isExternal() || function.isPublic() ||
        shapeFunctions.contains(function.getNameAttr()))
      continue;
    std::string name = function.getName().str();
    std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
    StringAttr safe = c.getStringAttr("mgb" + Twine(names.size()) + "_" + name);
    names[function.getNameAttr()] = safe;
    function.setName(safe);
  }
  source->walk([&](func::CallOp call) {
    if (StringAttr name = names.lookup(call.getCalleeAttr().getAttr()))
      call.setCallee(name);
  });
}

SmallVector<std::string>
FileConverter::getSpecifiers(FunctionOpInterface function) const {
  if (isa<gpu::GPUFuncOp>(function)) {
    SmallVector<std::string> specifiers = {"extern \"C\"", "__global__"};
    if (auto bound = function->getAttrOfType<IntegerAttr>(kMaxThreadsAttrName))
      specifiers.push_back(
          llvm::formatv("__launch_bounds__({0})", bound.getValue()));
    return specifiers;
  }
  if (c.isCuda())
    return {function.isExternal() ? "extern \"C\"" : "static", "__device__"};
  if (function.isExternal())
    return {"extern"};
  // Kernels reuse the workspace for other types, which inlining would expose to
  // the aliasing rules.
  bool isKernel =
      llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<MemRefType>);
  return {"static", isKernel ? "__attribute__((noinline))" : "inline"};
}

FailureOr<emitc::FuncOp> FileConverter::declare(FunctionOpInterface function) {
  if (failed(checkTypes(c, function, function.getArgumentTypes())) ||
      failed(checkTypes(c, function, function.getResultTypes())))
    return failure();
  // A kernel takes a memref as a bare pointer.
  SmallVector<Type> inputs =
      isa<gpu::GPUFuncOp>(function)
          ? llvm::map_to_vector(
                function.getArgumentTypes(),
                [](Type type) { return getPartTypes(type).front(); })
          : getAllPartTypes(function.getArgumentTypes());
  SmallVector<Type> results = getAllPartTypes(function.getResultTypes());
  if (results.size() > 1)
    return function.emitOpError("must give at most one scalar, as C does");
  if (function.isExternal() && inputs.size() == function.getNumArguments()) {
    auto restoreSign = [&](Type &type, Attribute isSigned) {
      if (type.isInteger() && isSigned)
        type =
            c.getIntegerType(type.getIntOrFloatBitWidth(), /*isSigned=*/true);
    };
    for (auto [position, type] : llvm::enumerate(inputs))
      restoreSign(type, function.getArgAttr(position, "llvm.signext"));
    for (Type &type : results)
      restoreSign(type, function.getResultAttr(0, "llvm.signext"));
  }
  auto copy = emitc::FuncOp::create(c, function.getName(),
                                    c.getFunctionType(inputs, results));
  copy.setSpecifiersAttr(c.getStrArrayAttr(
      llvm::to_vector_of<StringRef>(getSpecifiers(function))));
  if (function.isExternal())
    copy.setPrivate();
  return copy;
}

LogicalResult FileConverter::define(FunctionOpInterface function,
                                    emitc::FuncOp copy,
                                    const SymbolTable &symbols) {
  if (!function.getFunctionBody().hasOneBlock() ||
      function.front().getNumArguments() != function.getNumArguments())
    return function.emitOpError(
        "must have one block, with no further arguments, to become source");
  OpBuilder::InsertionGuard guard(c);
  c.setInsertionPointToStart(copy.addEntryBlock());
  BodyConverter body(c, symbols);
  if (isa<gpu::GPUFuncOp>(function)) {
    for (auto [argument, first] :
         llvm::zip_equal(function.getArguments(), copy.getArguments())) {
      Parts parts = {first};
      parts.resize(getPartTypes(argument.getType()).size(), c.index(INT64_MAX));
      body.bind(argument, parts);
    }
  } else {
    body.bind(function.getArguments(), copy.getArguments());
  }
  if (failed(body.convert(function.front())))
    return failure();
  Parts results = body.lookup(function.front().back().getOperands());
  emitc::ReturnOp::create(c, results.empty() ? Value() : results.front());
  return success();
}

LogicalResult FileConverter::convert(FunctionOpInterface function,
                                     const SymbolTable &symbols) {
  c.setLoc(function.getLoc());
  if (shapeFunctions.contains(function.getNameAttr()))
    return success();
  function.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
  if (isa<func::FuncOp>(function) && function.isPublic())
    return emitEntries(c, cast<func::FuncOp>(function), symbols);
  if (!isIdentifier(function.getName()))
    return function.emitOpError("must have a C identifier for its name");
  if (auto text = function->getAttrOfType<StringAttr>(kSourceAttrName)) {
    if (!text.empty() && pasted.insert(text).second)
      c.statement(text.getValue() + "\n");
    return success();
  }
  FailureOr<emitc::FuncOp> copy = declare(function);
  if (failed(copy))
    return failure();
  if (function.isExternal())
    return success();
  if (called.contains(function.getName())) {
    OpBuilder::InsertionGuard guard(c);
    c.setInsertionPointAfter(endOfDeclarations);
    emitc::DeclareFuncOp::create(c, function.getName());
  }
  return define(function, *copy, symbols);
}

LogicalResult FileConverter::run() {
  for (Operation &op : source->getRegion(0).getOps()) {
    if (isa<ExternOp>(op))
      return op.emitOpError("takes tensors, so C source cannot call it");
    if (!isa<func::FuncOp, gpu::GPUFuncOp>(op))
      return op.emitOpError("cannot become source: only functions can");
    if (auto shapes = op.getAttrOfType<FlatSymbolRefAttr>(kShapesAttrName))
      shapeFunctions.insert(shapes.getAttr());
  }
  renameLocalFunctions();
  SymbolTable symbols(source);

  c.statement(c.isCuda() ? kCudaPrelude : kCPrelude);
  c.statement(kCommonPrelude);
  for (FunctionOpInterface function : getFunctions())
    if (function.isExternal() && failed(convert(function, symbols)))
      return failure();
  endOfDeclarations = &c.getInsertionBlock()->back();
  for (FunctionOpInterface function : getFunctions())
    if (!function.isExternal() && failed(convert(function, symbols)))
      return failure();
  return success();
}

namespace {
struct LowerToEmitC : mgb::impl::LowerToEmitCPassBase<LowerToEmitC> {
  void runOnOperation() final {
    ModuleOp module = getOperation();
    bool isCuda = module->hasAttr(TargetAttr::kDeviceAttrName);
    Operation *source = module;
    if (isCuda)
      source = module.lookupSymbol<gpu::GPUModuleOp>(kKernelModuleName);

    OwningOpRef<ModuleOp> file = ModuleOp::create(module.getLoc());
    if (source &&
        failed(FileConverter(source, isCuda ? Language::Cuda : Language::C,
                             *file->getBody())
                   .run()))
      return signalPassFailure();
    for (auto function : file->getOps<emitc::FuncOp>())
      formExpressions(function);
    module.getBodyRegion().takeBody(file->getBodyRegion());
    module->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  }
};
} // namespace
