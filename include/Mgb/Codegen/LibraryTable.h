//===- LibraryTable.h - External functions by name and backend --*- C++ -*-===//
//
// All that generated code calls is found here: users' functions, the maths
// libraries, and the runtime's helpers for launches. See docs/external.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CODEGEN_LIBRARYTABLE_H
#define MGB_CODEGEN_LIBRARYTABLE_H

#include "Mgb/Dialect/Target.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/Error.h"

#include <map>
#include <mutex>

namespace mlir::mgb {

/// What stands for a function on one backend. At most one of `library`,
/// `source`, `address` and `emit` is set; with none, the program has `symbol`.
struct Implementation {
  std::string backend;
  /// The length of the vectors that it takes and gives, or 0 for scalars.
  unsigned lanes = 0;
  /// By default the function's name.
  std::string symbol;
  /// A shared library that exports `symbol`.
  std::string library;
  /// Text that defines `symbol`: C or CUDA for those backends, else LLVM IR.
  std::string source;
  /// For the JIT. An exported object imports `symbol` instead.
  void *address = nullptr;
  /// Builds the function in place, from `arith`, `math` and `scf` ops. Its type
  /// is `ExternOp::getLoweredType`. Many threads may call it at once.
  std::function<Value(ImplicitLocOpBuilder &, ValueRange)> emit;
  /// If known, what a prototype must be: a scalar function's type as IR prints
  /// it, or `kTensorSignature`.
  std::string signature;
};

inline constexpr llvm::StringLiteral kTensorSignature = "tensors";

/// Opens the names of the functions that the compiler itself calls, such as
/// `mgb.sinf` and `mgb.launch`.
inline constexpr llvm::StringLiteral kBuiltinPrefix = "mgb.";

/// The implementations that this process has. Any thread may use it.
class LibraryTable {
public:
  static LibraryTable &get();

  /// Fails if `name` has one for that backend and those lanes already. A
  /// built-in name takes more only for the backend that is a driver's name.
  llvm::Error add(StringRef name, Implementation implementation);

  /// Forgets what was added for `name`. Code that is loaded still calls it.
  void remove(StringRef name);

  /// All implementations of `name`, on every backend.
  SmallVector<Implementation, 0> lookup(StringRef name) const;

  /// All that code which calls `names` depends on.
  struct Fingerprint {
    /// Of the object, which holds no address.
    std::string code;
    /// Of what linking it in this process adds.
    std::string addresses;
  };
  Fingerprint getFingerprint(ArrayRef<std::string> names) const;

  /// What `kRegisteredAttrName` holds, and the address that it leads to now.
  static std::string getKey(StringRef name, const Implementation &);
  void *findAddress(StringRef key) const;

private:
  struct Entry {
    Implementation implementation;
    /// Stands for an emitter in a fingerprint, since nothing tells its code.
    uint64_t nonce;
  };

  mutable std::mutex mutex;
  std::map<std::string, SmallVector<Entry, 0>, std::less<>> added;
};

/// The backends whose code runs on `target`, the most specific first. A GPU's
/// first is `driver`, or else the name of the driver that its vendor has.
SmallVector<std::string> getBackends(TargetAttr target, StringRef driver = "");

/// Whether `op` is a float function that LLVM cannot be trusted to get right.
bool needsImplementation(Operation *op);

/// The C name of such an op, on f32 or f64 elements.
std::string getLibraryName(Operation *op, Type elementType);

} // namespace mlir::mgb

#endif // MGB_CODEGEN_LIBRARYTABLE_H
