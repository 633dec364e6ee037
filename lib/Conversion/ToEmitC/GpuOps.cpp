//===- GpuOps.cpp - Threads, and their vector accesses, in CUDA C++ -------===//

#include "BodyConverter.h"

#include "Expressions.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;

static Parts emitCoordinate(CBuilder &c, StringRef name, gpu::Dimension axis) {
  Value coordinate = c.literal(c.getIntegerType(32, /*isSigned=*/false),
                               name + "." + stringifyDimension(axis));
  return {c.convert(coordinate, getCType(c.getIndexType()))};
}

BodyConverter::Results BodyConverter::emitGpuOp(Operation *op) {
  auto getAddress = [&](Value memref, ValueRange indices) {
    return lookupBuffer(memref).getAddress(c, lookup(indices));
  };
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](gpu::ThreadIdOp id) {
        return emitCoordinate(c, "threadIdx", id.getDimension());
      })
      .Case([&](gpu::BlockIdOp id) {
        return emitCoordinate(c, "blockIdx", id.getDimension());
      })
      .Case([&](gpu::GridDimOp size) {
        return emitCoordinate(c, "gridDim", size.getDimension());
      })
      .Case([&](gpu::BarrierOp) {
        return Parts(c.call({}, "__syncthreads", {}));
      })
      .Case([&](gpu::ShuffleOp shuffle) -> Results {
        if (shuffle.getMode() != gpu::ShuffleMode::XOR ||
            !shuffle.getValue().getType().isInteger(32))
          return std::nullopt;
        Value value = lookupScalar(shuffle.getValue());
        Value wholeWarp = c.integer(value.getType(), APInt::getAllOnes(32));
        Parts parts =
            c.call(value.getType(), "__shfl_xor_sync",
                   {wholeWarp, value, lookupScalar(shuffle.getOffset())});
        parts.push_back(c.integer(c.getI1Type(), APInt(1, 1)));
        return parts;
      })
      .Case([&](gpu::DynamicSharedMemoryOp memory) {
        Type pointer = getPartTypes(memory.getType()).front();
        return Parts{c.literal(pointer, "mgb_shared"), c.index(INT64_MAX)};
      })
      .Case([&](memref::AtomicRMWOp update) -> Results {
        if (update.getKind() != arith::AtomicRMWKind::addi ||
            !update.getType().isInteger(32))
          return std::nullopt;
        Value amount = lookupScalar(update.getValue());
        Value address = getAddress(update.getMemref(), update.getIndices());
        // Adding 0 is how a grid barrier polls, and a load does that more
        // cheaply.
        if (matchPattern(update.getValue(), m_Zero()))
          return c.call(amount.getType(), "mgb_poll", address);
        return c.call(amount.getType(), "mgb_atomic_add", {address, amount});
      })
      .Case([&](vector::LoadOp load) {
        Type type = getCType(load.getType());
        int64_t lanes = load.getVectorType().getNumElements();
        return Parts(c.call(type, "mgb_load<" + Twine(lanes) + ">",
                            getAddress(load.getBase(), load.getIndices())));
      })
      .Case([&](vector::StoreOp store) {
        return Parts(c.call({}, "mgb_store",
                            {getAddress(store.getBase(), store.getIndices()),
                             lookupScalar(store.getValueToStore())}));
      })
      .Case([&](vector::ExtractOp extract) -> Results {
        if (extract.hasDynamicPosition() || extract.getNumIndices() != 1)
          return std::nullopt;
        Value lane = emitc::SubscriptOp::create(
            c, emitc::LValueType::get(getCType(extract.getType())),
            lookupScalar(extract.getSource()),
            c.index(extract.getStaticPosition().front()));
        return Parts{markPure(c.load(lane))};
      })
      .Case([&](vector::FromElementsOp pack) {
        auto type = cast<emitc::OpaqueType>(getCType(pack.getType()));
        return Parts{c.evaluate(type, type.getValue() + "::of",
                                lookup(pack.getElements()))};
      })
      .Default(std::nullopt);
}
