//===- Callees.h - From a function's name to what is called -----*- C++ -*-===//

#ifndef MGB_CODEGEN_CALLEES_H
#define MGB_CODEGEN_CALLEES_H

#include "Mgb/Codegen/LibraryTable.h"
#include "Mgb/Dialect/Ops.h"

namespace mlir::mgb {

/// One implementation for each number of lanes, scalars first.
using Variants = SmallVector<Implementation, 1>;

/// Takes each variant from the first of `backends` that has it. Reports at
/// `user` if there is none.
FailureOr<Variants> findBuiltin(Operation *user, StringRef name,
                                ArrayRef<std::string> backends);

/// The same for a user's function, whose prototype may add implementations.
/// Only those that `isUsable` accepts count.
FailureOr<Variants>
findVariants(Operation *user, ExternOp prototype,
             ArrayRef<std::string> backends,
             function_ref<bool(const Implementation &)> isUsable);

/// The narrowest variant with at least `lanes`, or else the widest.
const Implementation &chooseVariant(ArrayRef<Implementation> variants,
                                    unsigned lanes);

/// Declares the symbol of an implementation of `name`, unless it is there.
FailureOr<func::FuncOp> declareCallee(Operation *user, StringRef name,
                                      const Implementation &implementation,
                                      FunctionType type, SymbolTable &symbols);

/// Finds and declares a built-in function of scalars.
FailureOr<func::FuncOp> declareBuiltin(Operation *user, StringRef name,
                                       ArrayRef<std::string> backends,
                                       FunctionType type, SymbolTable &symbols);

/// Calls a helper of the runtime, or what `backends` have in its place, with
/// the call's `context` first. Gives its result, or null if `result` is null.
FailureOr<Value> callRuntime(ImplicitLocOpBuilder &builder, Operation *user,
                             StringRef name, ArrayRef<std::string> backends,
                             Type result, Value context, ValueRange arguments,
                             SymbolTable &symbols);

/// Takes a module's scalar or tensor prototypes out of it, so that their names
/// are free for the symbols that implement them.
class Prototypes {
public:
  Prototypes(ModuleOp module, bool scalar);
  Prototypes(const Prototypes &) = delete;
  Prototypes &operator=(const Prototypes &) = delete;
  /// Also erases the functions that only the prototypes used.
  ~Prototypes();

  bool empty() const { return prototypes.empty(); }
  ExternOp lookup(StringRef name) const { return prototypes.lookup(name); }

private:
  ModuleOp module;
  llvm::StringMap<ExternOp> prototypes;
};

} // namespace mlir::mgb

#endif // MGB_CODEGEN_CALLEES_H
