//===- HostEntry.cpp - The C entry points of each function ----------------===//

#include "Mgb/Conversion/HostEntry.h"

#include "../Descriptor.h"
#include "Views.h"

#include "Mgb/Conversion/Passes.h"
#include "Mgb/Transforms/Signature.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::mgb {
#define GEN_PASS_DEF_EMITHOSTENTRYPASS
#include "Mgb/Conversion/Passes.h.inc"
} // namespace mlir::mgb

using namespace mlir;
using namespace mlir::mgb;

constexpr llvm::StringLiteral kRunName = "mgbRun";
constexpr llvm::StringLiteral kInferShapesName = "mgbInferShapes";

/// Adds a function that takes pointers and returns an `MgbCode`.
static func::FuncOp addFunction(Location loc, const Twine &name,
                                unsigned numPointers, SymbolTable &symbols) {
  Builder builder(loc.getContext());
  SmallVector<Type> pointers(numPointers,
                             LLVM::LLVMPointerType::get(loc.getContext()));
  auto function = func::FuncOp::create(
      loc, name.str(), builder.getFunctionType(pointers, builder.getI32Type()));
  symbols.insert(function);
  return function;
}

/// Adds a function that calls `callee` with its arguments and the descriptor.
static void emitForwarder(const Twine &name, func::FuncOp callee,
                          LLVM::GlobalOp descriptor, SymbolTable &symbols) {
  Location loc = descriptor.getLoc();
  func::FuncOp function =
      addFunction(loc, name, callee.getNumArguments() - 1, symbols);
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(loc, function.addEntryBlock());
  SmallVector<Value> operands(function.getArguments());
  operands.push_back(LLVM::AddressOfOp::create(builder, descriptor));
  func::ReturnOp::create(
      builder, func::CallOp::create(builder, callee, operands).getResults());
}

static LogicalResult checkNamesAreFree(ModuleOp module) {
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    StringRef name = symbol.getName();
    if (name == kRunName || name == kInferShapesName ||
        name.starts_with(kEntryPrefix) || name.starts_with(kCompanionPrefix) ||
        name.starts_with(kDescriptorPrefix))
      return symbol.emitOpError("has a name that the runtime reserves");
  }
  return success();
}

/// `mgb-lower-to-llvm` reports a failed allocation to a context that is marked.
static void markContextIfAllocating(func::FuncOp run) {
  if (run.walk([](memref::AllocOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    run.setArgAttr(run.getNumArguments() - 1, kContextAttrName,
                   UnitAttr::get(run.getContext()));
}

namespace {

class EntryEmitter {
public:
  explicit EntryEmitter(ModuleOp module)
      : symbols(module),
        runtimeRun(addFunction(module.getLoc(), kRunName, 4, symbols)),
        runtimeInferShapes(
            addFunction(module.getLoc(), kInferShapesName, 3, symbols)) {
    runtimeRun.setPrivate();
    runtimeInferShapes.setPrivate();
  }

  LogicalResult emit(func::FuncOp function) {
    FailureOr<Descriptor> descriptor = describe(function);
    if (failed(descriptor))
      return failure();
    func::FuncOp shapes = findShapeFunction(function, *descriptor, symbols);
    if (!shapes)
      return failure();

    adaptShapeFunction(shapes, function, symbols);
    adaptRunFunction(function);
    // The user's name might be a library's, or one that LLVM reserves.
    const std::string &name = descriptor->name;
    rename(shapes, (kShapesPrefix + name).str());
    rename(function, (kRunPrefix + name).str());
    LLVM::GlobalOp global =
        emitDescriptor(*descriptor, shapes, function, symbols);
    emitForwarder(kEntryPrefix + name, runtimeRun, global, symbols);
    emitForwarder(kCompanionPrefix + name, runtimeInferShapes, global, symbols);
    return success();
  }

private:
  void rename(func::FuncOp unused, const std::string &name) {
    symbols.remove(unused);
    unused.setName(name);
    symbols.insert(unused);
  }

  SymbolTable symbols;
  func::FuncOp runtimeRun;
  func::FuncOp runtimeInferShapes;
};

struct EmitHostEntryPass : mgb::impl::EmitHostEntryPassBase<EmitHostEntryPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto functions = llvm::filter_to_vector(
        module.getOps<func::FuncOp>(),
        [](func::FuncOp function) { return function.isPublic(); });
    if (functions.empty())
      return markAllAnalysesPreserved();
    if (failed(checkNamesAreFree(module)))
      return signalPassFailure();
    EntryEmitter emitter(module);
    for (func::FuncOp function : functions)
      if (failed(emitter.emit(function)))
        return signalPassFailure();
    // Kernels with threads have the mark too, and LLVM would warn of it.
    for (auto function : module.getOps<func::FuncOp>())
      for (unsigned i = 0; i < function.getNumArguments(); ++i)
        if (function.getArgAttr(i, kContextAttrName))
          function.removeArgAttr(i, kContextAttrName);
    for (func::FuncOp function : functions)
      markContextIfAllocating(function);

    module.walk([&](cf::AssertOp check) {
      check.emitOpError("depends on data or on control flow, so the entry "
                        "cannot check it before anything is written");
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
};

} // namespace
