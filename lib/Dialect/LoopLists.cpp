//===- LoopLists.cpp - The loops that a schedule lists --------------------===//

#include "Mgb/Dialect/LoopLists.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

bool mgb::isListOfNumbers(Attribute attribute) {
  auto list = dyn_cast<ArrayAttr>(attribute);
  return list && llvm::all_of(list, [](Attribute element) {
           auto number = dyn_cast<IntegerAttr>(element);
           return number && number.getType().isSignlessInteger(64) &&
                  llvm::isUInt<31>(number.getInt());
         });
}

LogicalResult mgb::verifyLoopList(function_ref<InFlightDiagnostic()> emitError,
                                  ArrayAttr loops) {
  for (Attribute loop : loops) {
    if (!isListOfNumbers(loop) || cast<ArrayAttr>(loop).empty())
      return emitError() << "requires each loop to list dimensions, but has "
                         << loop;
  }
  return success();
}

SmallVector<SmallVector<unsigned>> mgb::decodeLoops(ArrayAttr loops) {
  SmallVector<SmallVector<unsigned>> decoded;
  for (auto loop : loops.getAsRange<ArrayAttr>()) {
    SmallVector<unsigned> &dims = decoded.emplace_back();
    for (auto dim : loop.getAsRange<IntegerAttr>())
      dims.push_back(dim.getInt());
  }
  return decoded;
}

ArrayAttr mgb::encodeLoops(MLIRContext *context,
                           ArrayRef<SmallVector<unsigned>> loops) {
  Builder builder(context);
  return builder.getArrayAttr(
      llvm::map_to_vector(loops, [&](ArrayRef<unsigned> loop) -> Attribute {
        return builder.getI64ArrayAttr(llvm::to_vector_of<int64_t>(loop));
      }));
}
