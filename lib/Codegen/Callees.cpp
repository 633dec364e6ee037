//===- Callees.cpp - From a function's name to what is called -------------===//

#include "Mgb/Codegen/Callees.h"

#include "Mgb/Dialect/Externals.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::mgb;

static std::string describePlace(const Implementation &implementation) {
  return describeBackend(implementation.backend, implementation.lanes);
}

static FailureOr<Variants>
selectVariants(Operation *user, StringRef name, ArrayRef<Implementation> all,
               ArrayRef<std::string> backends,
               function_ref<bool(const Implementation &)> isUsable) {
  std::map<unsigned, Implementation> byLanes;
  for (const std::string &backend : backends) {
    for (const Implementation &implementation : all) {
      if (implementation.backend == backend && isUsable(implementation))
        byLanes.try_emplace(implementation.lanes, implementation);
    }
  }
  if (!byLanes.empty())
    return Variants(llvm::make_second_range(byLanes));
  return emitError(user->getLoc(), "no implementation of @")
         << name << " for backend '" << llvm::join(backends, "' or '") << "' ("
         << describeRegistered(llvm::map_to_vector(all, describePlace)) << ")";
}

FailureOr<Variants> mgb::findBuiltin(Operation *user, StringRef name,
                                     ArrayRef<std::string> backends) {
  std::string qualified = (kBuiltinPrefix + name).str();
  return selectVariants(user, qualified, LibraryTable::get().lookup(qualified),
                        backends, [](const Implementation &) { return true; });
}

/// A scalar function's body is copied, as a kernel cannot call into the host's
/// module.
static Value emitFunction(ImplicitLocOpBuilder &builder, func::FuncOp function,
                          bool isScalar, ValueRange arguments) {
  if (!isScalar)
    return func::CallOp::create(builder, function, arguments).getResult(0);
  IRMapping mapping;
  mapping.map(function.getArguments(), arguments);
  for (Operation &op : function.front().without_terminator())
    builder.clone(op, mapping);
  return mapping.lookup(function.front().back().getOperand(0));
}

static Implementation read(ImplementationAttr attribute, ModuleOp module,
                           bool isScalar) {
  Implementation implementation{.backend = attribute.getBackend().str(),
                                .lanes = attribute.getLanes(),
                                .symbol = attribute.getSymbol().str(),
                                .library = attribute.getLibrary().str(),
                                .source = attribute.getSource().str()};
  if (FlatSymbolRefAttr name = attribute.getFunction()) {
    auto function = module.lookupSymbol<func::FuncOp>(name);
    implementation.emit = [=](ImplicitLocOpBuilder &builder,
                              ValueRange arguments) {
      return emitFunction(builder, function, isScalar, arguments);
    };
  }
  return implementation;
}

FailureOr<Variants>
mgb::findVariants(Operation *user, ExternOp prototype,
                  ArrayRef<std::string> backends,
                  function_ref<bool(const Implementation &)> isUsable) {
  StringRef name = prototype.getSymName();
  auto all = LibraryTable::get().lookup(name);
  auto registered = llvm::map_to_vector(all, describePlace);
  std::string signature = prototype.isScalar()
                              ? llvm::to_string(prototype.getFunctionType())
                              : kTensorSignature.str();
  for (const Implementation &implementation : all) {
    if (!implementation.signature.empty() &&
        implementation.signature != signature)
      return prototype.emitOpError("declares @")
             << name << llvm::to_string(prototype.getFunctionType())
             << ", but its implementation for backend "
             << describePlace(implementation) << " is for "
             << implementation.signature << " ("
             << describeRegistered(registered) << ")";
  }
  for (ImplementationAttr attribute : prototype.getImplementationList()) {
    all.push_back(read(attribute, user->getParentOfType<ModuleOp>(),
                       prototype.isScalar()));
    std::string place = describePlace(all.back());
    if (llvm::is_contained(registered, place))
      return prototype.emitOpError(describeDuplicate(name, place, registered));
  }
  return selectVariants(user, name, all, backends, isUsable);
}

const Implementation &mgb::chooseVariant(ArrayRef<Implementation> variants,
                                         unsigned lanes) {
  return *llvm::find_if(variants.drop_back(), [&](const auto &variant) {
    return variant.lanes >= lanes;
  });
}

FailureOr<func::FuncOp> mgb::declareCallee(Operation *user, StringRef name,
                                           const Implementation &implementation,
                                           FunctionType type,
                                           SymbolTable &symbols) {
  auto emitFault = [&] {
    return emitError(user->getLoc(), "the implementation of @")
           << name << " for backend " << describePlace(implementation);
  };
  if (isa<gpu::GPUModuleOp>(symbols.getOp()) &&
      (implementation.address || !implementation.library.empty()))
    return emitFault() << " is the host's code, which a kernel cannot call";

  Builder builder(user->getContext());
  NamedAttrList origin;
  if (!implementation.source.empty())
    origin.set(kSourceAttrName, builder.getStringAttr(implementation.source));
  if (!implementation.library.empty())
    origin.set(kLibraryAttrName, builder.getStringAttr(implementation.library));
  if (implementation.address)
    origin.set(kRegisteredAttrName, builder.getStringAttr(LibraryTable::getKey(
                                        name, implementation)));
  DictionaryAttr attributes = origin.getDictionary(user->getContext());

  std::string symbol = implementation.symbol;
  if (symbol.empty())
    symbol = implementation.lanes == 0
                 ? name.str()
                 : (name + "_x" + Twine(implementation.lanes)).str();
  if (Operation *existing = symbols.lookup(symbol)) {
    auto function = dyn_cast<func::FuncOp>(existing);
    if (function && function.isExternal() &&
        function.getFunctionType() == type &&
        function->getDiscardableAttrDictionary() == attributes)
      return function;
    InFlightDiagnostic error = emitFault();
    error << " needs the symbol '" << symbol << "', which means something else";
    error.attachNote(existing->getLoc()) << "taken here";
    return error;
  }
  auto function = func::FuncOp::create(user->getLoc(), symbol, type);
  function.setPrivate();
  function->setDiscardableAttrs(attributes);
  symbols.insert(function);
  return function;
}

FailureOr<func::FuncOp> mgb::declareBuiltin(Operation *user, StringRef name,
                                            ArrayRef<std::string> backends,
                                            FunctionType type,
                                            SymbolTable &symbols) {
  FailureOr<Variants> variants = findBuiltin(user, name, backends);
  if (failed(variants))
    return failure();
  return declareCallee(user, (kBuiltinPrefix + name).str(), variants->front(),
                       type, symbols);
}

FailureOr<Value> mgb::callRuntime(ImplicitLocOpBuilder &builder,
                                  Operation *user, StringRef name,
                                  ArrayRef<std::string> backends, Type result,
                                  Value context, ValueRange arguments,
                                  SymbolTable &symbols) {
  SmallVector<Value> all{context};
  llvm::append_range(all, arguments);
  FunctionType type = builder.getFunctionType(
      ValueRange(all).getTypes(), result ? TypeRange(result) : TypeRange());
  FailureOr<func::FuncOp> helper =
      declareBuiltin(user, name, backends, type, symbols);
  if (failed(helper))
    return failure();
  auto call = func::CallOp::create(builder, *helper, all);
  return result ? call.getResult(0) : Value();
}

Prototypes::Prototypes(ModuleOp module, bool scalar) : module(module) {
  for (ExternOp op : llvm::make_early_inc_range(module.getOps<ExternOp>())) {
    if (op.isScalar() == scalar) {
      prototypes[op.getSymName()] = op;
      op->remove();
    }
  }
}

Prototypes::~Prototypes() {
  for (ExternOp prototype : llvm::make_second_range(prototypes)) {
    for (ImplementationAttr attribute : prototype.getImplementationList()) {
      FlatSymbolRefAttr name = attribute.getFunction();
      auto function =
          name ? module.lookupSymbol<func::FuncOp>(name) : func::FuncOp();
      if (function && function.isPrivate() &&
          SymbolTable::symbolKnownUseEmpty(function, module))
        function.erase();
    }
    prototype.erase();
  }
}
