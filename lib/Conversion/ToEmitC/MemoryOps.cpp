//===- MemoryOps.cpp - Ops on memrefs in C --------------------------------===//

#include "BodyConverter.h"

#include "Mgb/Codegen/CLiterals.h"
#include "Mgb/Conversion/HostEntry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;

static Type getPointee(const Buffer &buffer) {
  return cast<emitc::PointerType>(buffer.data.getType()).getPointee();
}

static Value emitAllocation(CBuilder &c, MemRefType type, ValueRange extents,
                            Value context) {
  Type pointer = getPartTypes(type).front();
  int64_t staticBytes =
      cast<emitc::PointerType>(pointer).getPointee().getIntOrFloatBitWidth() /
      8;
  for (int64_t extent :
       llvm::make_filter_range(type.getShape(), ShapedType::isStatic))
    staticBytes *= extent;
  Value bytes = c.index(staticBytes);
  for (Value extent : extents)
    bytes = c.multiplyIndices(bytes, extent);
  Value memory = c.call(pointer, "malloc", bytes).front();
  if (context)
    c.statement("if (!{} && {} != 0) {{ mgbFail({}, MGB_OUT_OF_MEMORY, " +
                    quoteForC(kAllocationFailure) + ", {}); return; }",
                {memory, bytes, context, bytes});
  return memory;
}

static void emitCopy(CBuilder &c, const Buffer &from, const Buffer &to) {
  OpBuilder::InsertionGuard guard(c);
  SmallVector<Value> indices;
  for (Value extent : from.extents) {
    auto loop = emitc::ForOp::create(c, c.index(0), extent, c.index(1));
    c.setInsertionPointToStart(loop.getBody());
    indices.push_back(loop.getInductionVar());
  }
  Value element = c.load(from.getElement(c, indices));
  c.assign(to.getElement(c, indices), element);
}

static Buffer slice(CBuilder &c, const Buffer &whole, memref::SubViewOp op,
                    function_ref<Value(OpFoldResult)> get) {
  SmallVector<Value> first = llvm::map_to_vector(op.getMixedOffsets(), get);
  Buffer part = {whole.getAddress(c, first)};
  part.offset = c.addIndices(whole.offset, whole.getDistance(c, first));
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [axis, extent, step] :
       llvm::enumerate(op.getMixedSizes(), op.getMixedStrides())) {
    if (dropped[axis])
      continue;
    part.extents.push_back(get(extent));
    part.strides.push_back(c.multiplyIndices(whole.strides[axis], get(step)));
  }
  return part;
}

static Value getAllocation(CBuilder &c, const Buffer &buffer) {
  std::optional<APInt> known = c.getInteger(buffer.offset);
  return known && known->isZero()
             ? buffer.data
             : c.binary<emitc::SubOp>(buffer.data, buffer.offset);
}

BodyConverter::Results BodyConverter::emitMemoryOp(Operation *op) {
  auto getSize = [&](OpFoldResult size) {
    auto value = dyn_cast<Value>(size);
    return value ? lookupScalar(value) : c.index(*getConstantIntValue(size));
  };
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](memref::LoadOp load) {
        Value place = lookupBuffer(load.getMemRef())
                          .getElement(c, lookup(load.getIndices()));
        return Parts{c.convert(c.load(place), getCType(load.getType()))};
      })
      .Case([&](memref::StoreOp store) {
        Buffer buffer = lookupBuffer(store.getMemRef());
        Value value =
            c.convert(lookupScalar(store.getValue()), getPointee(buffer));
        c.assign(buffer.getElement(c, lookup(store.getIndices())), value);
        return Parts();
      })
      .Case([&](memref::DimOp dim) -> Results {
        Buffer buffer = lookupBuffer(dim.getSource());
        std::optional<int64_t> axis = dim.getConstantIndex();
        if (!axis || uint64_t(*axis) >= buffer.extents.size())
          return std::nullopt;
        return Parts{buffer.extents[*axis]};
      })
      .Case([&](memref::CastOp op) {
        return lookupBuffer(op.getSource())
            .toParts(cast<MemRefType>(op.getType()));
      })
      .Case([&](memref::SubViewOp view) {
        return slice(c, lookupBuffer(view.getSource()), view, getSize)
            .toParts(view.getType());
      })
      .Case([&](memref::ViewOp view) {
        Value bytes = lookupBuffer(view.getSource())
                          .getAddress(c, lookup(view.getByteShift()));
        Parts parts = {c.convert(bytes, getPartTypes(view.getType()).front())};
        parts.append(lookup(view.getSizes()));
        return parts;
      })
      .Case([&](memref::ExtractStridedMetadataOp layout) {
        Buffer buffer = lookupBuffer(layout.getSource());
        Parts parts = {getAllocation(c, buffer), buffer.offset};
        parts.append(buffer.extents);
        parts.append(buffer.strides);
        return parts;
      })
      .Case([&](memref::ExtractAlignedPointerAsIndexOp address) {
        Value start = getAllocation(c, lookupBuffer(address.getSource()));
        return Parts{c.convert(start, getCType(address.getType()))};
      })
      .Case([&](memref::AllocOp alloc) -> Results {
        if (c.isCuda() || !alloc.getType().getLayout().isIdentity())
          return std::nullopt;
        Parts parts = lookup(alloc.getDynamicSizes());
        parts.insert(parts.begin(),
                     emitAllocation(c, alloc.getType(), parts, context));
        return parts;
      })
      .Case([&](memref::DeallocOp dealloc) {
        c.call({}, "free", getAllocation(c, lookupBuffer(dealloc.getMemref())));
        return Parts();
      })
      .Case([&](memref::CopyOp copy) {
        emitCopy(c, lookupBuffer(copy.getSource()),
                 lookupBuffer(copy.getTarget()));
        return Parts();
      })
      .Case([&](arith::SelectOp select) -> Results {
        if (!isa<MemRefType>(select.getType()))
          return std::nullopt;
        Parts parts = lookup(select.getTrueValue());
        for (auto [part, other] :
             llvm::zip_equal(parts, lookup(select.getFalseValue())))
          part = c.select(lookupScalar(select.getCondition()), part, other);
        return parts;
      })
      .Default(std::nullopt);
}
