//===- Constants.cpp - The runtime's tables as LLVM globals ---------------===//

#include "Constants.h"

#include "Mgb/Transforms/Rewrites.h"

using namespace mlir;
using namespace mlir::mgb;

/// Adds a constant that only this module sees, and returns its address.
static Value emitPrivateGlobal(ImplicitLocOpBuilder &builder, StringRef name,
                               Type type, Attribute value,
                               SymbolTable &symbols) {
  OpBuilder detached(builder.getContext());
  auto global = LLVM::GlobalOp::create(detached, builder.getLoc(), type,
                                       /*isConstant=*/true,
                                       LLVM::Linkage::Private, name, value);
  symbols.insert(global);
  return LLVM::AddressOfOp::create(builder, global);
}

Value mlir::mgb::emitString(ImplicitLocOpBuilder &builder, StringRef text,
                            SymbolTable &symbols) {
  std::string terminated = text.str() + '\0';
  return emitPrivateGlobal(
      builder, "mgb.text",
      LLVM::LLVMArrayType::get(builder.getI8Type(), terminated.size()),
      builder.getStringAttr(terminated), symbols);
}

ConstantBuilder::ConstantBuilder(Location loc, Block *block,
                                 SymbolTable &symbols)
    : builder(loc, loc.getContext()), symbols(symbols),
      pointerType(LLVM::LLVMPointerType::get(loc.getContext())) {
  builder.setInsertionPointToStart(block);
}

Value ConstantBuilder::array(ArrayRef<int64_t> values) {
  if (values.empty())
    return null();
  Attribute contents = builder.getI64TensorAttr(values);
  Value &address = arrays[contents];
  if (!address)
    address = emitPrivateGlobal(
        builder, "mgb.integers",
        LLVM::LLVMArrayType::get(builder.getI64Type(), values.size()), contents,
        symbols);
  return address;
}

Value ConstantBuilder::address(func::FuncOp function) {
  return castTo(builder, pointerType,
                func::ConstantOp::create(builder, function.getFunctionType(),
                                         SymbolRefAttr::get(function)));
}

Value ConstantBuilder::structure(ArrayRef<Value> members) {
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), llvm::to_vector(ValueRange(members).getTypes()));
  Value result = LLVM::PoisonOp::create(builder, type);
  for (auto [index, member] : llvm::enumerate(members))
    result = LLVM::InsertValueOp::create(builder, result, member, index);
  return result;
}

/// Each insertion copies the whole constant, so a long table is made in parts.
/// They lie end to end, since all rows have one alignment.
Value ConstantBuilder::table(ArrayRef<Value> rows) {
  constexpr size_t kMaxRows = 32;
  if (rows.size() <= kMaxRows)
    return structure(rows);
  SmallVector<Value> parts;
  for (size_t first = 0; first < rows.size(); first += kMaxRows)
    parts.push_back(structure(rows.drop_front(first).take_front(kMaxRows)));
  return table(parts);
}

LLVM::GlobalOp
mlir::mgb::emitGlobal(Location loc, StringRef name, LLVM::Linkage linkage,
                      SymbolTable &symbols,
                      function_ref<Value(ConstantBuilder &)> buildValue) {
  auto initializer = std::make_unique<Block>();
  ConstantBuilder constants(loc, initializer.get(), symbols);
  Value value = buildValue(constants);
  OpBuilder builder(loc.getContext());
  builder.setInsertionPointToEnd(initializer.get());
  LLVM::ReturnOp::create(builder, loc, value);

  builder.clearInsertionPoint();
  auto global =
      LLVM::GlobalOp::create(builder, loc, value.getType(),
                             /*isConstant=*/true, linkage, name, Attribute());
  global.getInitializerRegion().push_back(initializer.release());
  symbols.insert(global);
  return global;
}
