//===- LibraryTable.h - External functions by name and backend --*- C++ -*-===//

#ifndef MGB_CODEGEN_LIBRARYTABLE_H
#define MGB_CODEGEN_LIBRARYTABLE_H

#include "Mgb/Dialect/Target.h"
#include "mlir/Support/LLVM.h"

#include <map>
#include <string>

namespace mlir::mgb {

/// A pure function of vectors of `lanes` elements, or of scalars if that is 0.
struct LibraryFunction {
  std::string symbol;
  int64_t lanes;
};

/// Says which symbols implement a function on a backend.
class LibraryTable {
public:
  /// The functions of SLEEF, libdevice, OCML and OpenCL, under their C names:
  /// `sinf` in f32, `sin` in f64.
  static const LibraryTable &getBuiltin();

  /// Variants are added narrowest first, and must all give the same bits.
  void add(StringRef name, StringRef backend, LibraryFunction variant);

  /// The variants of `name`, narrowest first; none if it is not known.
  ArrayRef<LibraryFunction> lookup(StringRef name, StringRef backend) const;

private:
  std::map<std::pair<std::string, std::string>, SmallVector<LibraryFunction>>
      functions;
};

/// The best backend that runs on `target`: `x86-sse2`, `x86-avx2`,
/// `x86-avx512`, or else the name of its architecture, such as `aarch64`,
/// `nvptx64`, `amdgcn` or `spirv64`.
StringRef getLibraryBackend(TargetAttr target);

/// Whether `op` is a float function that LLVM cannot be trusted to get right.
bool needsImplementation(Operation *op);

/// The C name of such an op, on f32 or f64 elements.
std::string getLibraryName(Operation *op, Type elementType);

} // namespace mlir::mgb

#endif // MGB_CODEGEN_LIBRARYTABLE_H
