//===- Constants.h - The runtime's tables as LLVM globals -------*- C++ -*-===//

#ifndef MGB_LIB_CONVERSION_CONSTANTS_H
#define MGB_LIB_CONVERSION_CONSTANTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::mgb {

/// Adds a C string to the module, and returns its address.
Value emitString(ImplicitLocOpBuilder &builder, StringRef text,
                 SymbolTable &symbols);

/// Builds a constant whose structs are laid out as C's are.
class ConstantBuilder {
public:
  ConstantBuilder(Location loc, Block *block, SymbolTable &symbols);

  template <typename T>
  Value integer(T value) {
    return LLVM::ConstantOp::create(
        builder, builder.getIntegerType(sizeof(T) * 8), int64_t(value));
  }
  Value null() { return LLVM::ZeroOp::create(builder, pointerType); }
  Value string(StringRef text) { return emitString(builder, text, symbols); }
  /// The address of an array, or null if it is empty.
  Value array(ArrayRef<int64_t> values);
  Value address(LLVM::GlobalOp global) {
    return LLVM::AddressOfOp::create(builder, global);
  }
  Value address(func::FuncOp function);
  Value structure(ArrayRef<Value> members);
  /// An array of structs or pointers that are all of one type.
  Value table(ArrayRef<Value> rows);

private:
  ImplicitLocOpBuilder builder;
  SymbolTable &symbols;
  Type pointerType;
  DenseMap<Attribute, Value> arrays;
};

/// Adds a constant global.
LLVM::GlobalOp emitGlobal(Location loc, StringRef name, LLVM::Linkage linkage,
                          SymbolTable &symbols,
                          function_ref<Value(ConstantBuilder &)> buildValue);

} // namespace mlir::mgb

#endif // MGB_LIB_CONVERSION_CONSTANTS_H
