//===- Storage.h - How kernels see a fusion's operands ----------*- C++ -*-===//

#ifndef MGB_CODEGEN_STORAGE_H
#define MGB_CODEGEN_STORAGE_H

#include "Mgb/Analysis/KernelGraph.h"

namespace mlir::mgb {

/// The type that holds an element in a register: integers are signless.
Type getRegisterType(Type elementType);

/// The type of an operand in a kernel. Integers are signless, and a bool in
/// memory is a byte.
Type getStorageType(Type type);

/// `operands` as their storage types. The casts vanish on the way to LLVM.
SmallVector<Value> castToStorage(ImplicitLocOpBuilder &builder,
                                 ValueRange operands);

/// Converts between an element in a register and in memory, vectors included.
Value fromMemory(ImplicitLocOpBuilder &builder, Value value, Type elementType);
Value toMemory(ImplicitLocOpBuilder &builder, Value value);

/// The value of each of the graph's symbols, given the fusion's operands.
SmallVector<Value> materializeSymbols(ImplicitLocOpBuilder &builder,
                                      const KernelGraph &graph,
                                      ValueRange operands);

} // namespace mlir::mgb

#endif // MGB_CODEGEN_STORAGE_H
