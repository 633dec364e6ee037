//===- Dialect.cpp - The mgb dialect --------------------------------------===//

#include "Mgb/Dialect/Dialect.h"

#include "Mgb/Dialect/Ops.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::mgb;

#include "Mgb/Dialect/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Mgb/Dialect/Attributes.cpp.inc"

namespace {

struct MgbInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  /// The buffer form reads a function's arguments before it writes any, which
  /// would no longer hold once inlined. Import it first.
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return !isa<AssignOp>(op);
  }

  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return false;
  }

  bool shouldAnalyzeRecursively(Operation *) const final { return false; }

  void handleTerminator(Operation *op, Block *continuation) const final {
    OpBuilder builder(op);
    cf::BranchOp::create(builder, op->getLoc(), continuation);
    op->erase();
  }

  /// `mgb.return` has no values to hand on.
  void handleTerminator(Operation *, ValueRange) const final {}
};

/// Raise this, and add an `upgradeFromVersion`, when an op's stored form
/// changes.
constexpr uint64_t kBytecodeVersion = 1;

struct MgbBytecodeInterface : BytecodeDialectInterface {
  explicit MgbBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kBytecodeVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kBytecodeVersion) {
      reader.emitError("the file holds version ")
          << version << " of the mgb dialect, but this build reads up to "
          << kBytecodeVersion;
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }
};

} // namespace

void MgbDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Mgb/Dialect/Attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Mgb/Dialect/Ops.cpp.inc"
      >();
  addInterfaces<MgbBytecodeInterface, MgbInlinerInterface>();
}

Operation *MgbDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  if (!isElementType(type) || !isa<FloatAttr, IntegerAttr>(value))
    return nullptr;
  return SconstOp::create(builder, loc, cast<TypedAttr>(value));
}

LogicalResult MgbDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  StringRef name = attribute.getName();
  if (name != TargetAttr::kAttrName && name != TargetAttr::kDeviceAttrName)
    return success();
  auto target = dyn_cast<TargetAttr>(attribute.getValue());
  if (!target || !isa<ModuleOp>(op))
    return op->emitOpError("has '")
           << name << "', which must be an #mgb.target on a module";
  if (target.isGpu() != (name == TargetAttr::kDeviceAttrName))
    return op->emitOpError("requires a CPU as '")
           << TargetAttr::kAttrName << "', and a GPU as '"
           << TargetAttr::kDeviceAttrName << "'";
  return success();
}
