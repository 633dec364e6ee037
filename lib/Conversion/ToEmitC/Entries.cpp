//===- Entries.cpp - The runtime's entry points, in C ---------------------===//

#include "Entries.h"

#include "../Descriptor.h"
#include "BodyConverter.h"

#include "Mgb/Codegen/CLiterals.h"
#include "Mgb/Conversion/HostEntry.h"
#include "Mgb/Dialect/Externals.h"
#include "Mgb/Transforms/Signature.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::mgb;

namespace {

/// Emits a function whose first argument points to `MgbView`s.
class Adapter {
public:
  Adapter(CBuilder &c, const SymbolTable &symbols, const Twine &name,
          ArrayRef<StringRef> pointees, TypeRange results)
      : c(c), guard(c), body(c, symbols) {
    auto inputs = llvm::map_to_vector(pointees, [&](StringRef pointee) -> Type {
      return emitc::PointerType::get(c.getOpaqueType(pointee));
    });
    auto function = emitc::FuncOp::create(c, name.str(),
                                          c.getFunctionType(inputs, results));
    function.setSpecifiersAttr(c.getStrArrayAttr({"static"}));
    c.setInsertionPointToStart(function.addEntryBlock());
    arguments = function.getArguments();
  }

  /// The place of an extent or a stride in a view.
  Value getSize(unsigned view, StringRef member, int64_t axis) {
    Type sizes =
        emitc::ArrayType::get({MGB_MAX_RANK}, getCType(c.getIndexType()));
    return c.element(getMember(view, member, sizes), c.index(axis));
  }

  void bindToView(BlockArgument argument) {
    unsigned view = argument.getArgNumber();
    auto memref = dyn_cast<MemRefType>(argument.getType());
    Type pointer =
        getPartTypes(memref ? memref : MemRefType::get({}, argument.getType()))
            .front();
    Buffer buffer = {
        c.load(getMember(view, "data", emitc::LValueType::get(pointer)))};
    if (!memref) {
      Value scalar = c.load(buffer.getElement(c, {}));
      return body.bind(argument,
                       c.convert(scalar, getCType(argument.getType())));
    }
    for (int64_t axis = 0; axis < memref.getRank(); ++axis) {
      buffer.extents.push_back(c.load(getSize(view, "shape", axis)));
      buffer.strides.push_back(c.load(getSize(view, "strides", axis)));
    }
    buffer.offset = c.index(0);
    body.bind(argument, buffer.toParts(memref));
  }

  CBuilder &c;
  OpBuilder::InsertionGuard guard;
  BodyConverter body;
  ValueRange arguments;

private:
  Value getMember(unsigned view, StringRef member, Type type) {
    return emitc::MemberOp::create(c, type, member,
                                   c.element(arguments[0], c.index(view)));
  }
};

} // namespace

static void returnOnFailure(Adapter &adapter, cf::AssertOp check) {
  CBuilder &c = adapter.c;
  Value report = adapter.arguments[1];
  Value fails = emitc::LogicalNotOp::create(
      c, c.getI1Type(), adapter.body.lookup(check.getArg()).front());
  auto branch = c.branch(fails);
  OpBuilder::InsertionGuard guard(c);
  c.setInsertionPointToStart(&branch.getThenRegion().front());
  if (auto comparison = check.getArg().getDefiningOp<arith::CmpIOp>()) {
    Parts sides = adapter.body.lookup(comparison.getOperands());
    c.statement("{}->isComparison = 1;", report);
    c.statement("{}->lhs = {};", {report, c.asSigned(sides[0])});
    c.statement("{}->rhs = {};", {report, c.asSigned(sides[1])});
  }
  c.statement("return " + quoteForC(check.getMsg()) + ";");
}

static LogicalResult emitShapeFunction(CBuilder &c, func::FuncOp shapes,
                                       const Descriptor &descriptor,
                                       const SymbolTable &symbols) {
  Type message = emitc::PointerType::get(c.getOpaqueType("const char"));
  Adapter adapter(c, symbols, "mgb_check_" + descriptor.name,
                  {"MgbView", "MgbShapeReport"}, message);
  for (BlockArgument argument : shapes.getArguments())
    adapter.bindToView(argument);
  for (Operation &op : shapes.front().without_terminator()) {
    if (auto check = dyn_cast<cf::AssertOp>(op))
      returnOnFailure(adapter, check);
    else if (failed(adapter.body.convert(&op)))
      return failure();
  }

  Parts sizes = adapter.body.lookup(shapes.front().back().getOperands());
  Value *size = sizes.begin();
  c.statement("{}->workspaceBytes = {};", {adapter.arguments[1], *size++});
  for (unsigned view = shapes.getNumArguments();
       view < descriptor.parameters.size(); ++view)
    for (auto [axis, extent] :
         llvm::enumerate(descriptor.parameters[view].shape))
      if (ShapedType::isDynamic(extent))
        c.assign(adapter.getSize(view, "shape", axis), *size++);
  emitc::ReturnOp::create(c, c.literal(message, "NULL"));
  return success();
}

static LogicalResult emitRunFunction(CBuilder &c, func::FuncOp run,
                                     const SymbolTable &symbols) {
  Adapter adapter(c, symbols, "mgb_compute_" + run.getName(),
                  {"const MgbView", "void", "const MgbContext"}, {});
  adapter.body.setContext(adapter.arguments[2]);
  for (BlockArgument argument : run.getArguments()) {
    if (!run.getArgAttr(argument.getArgNumber(), kWorkspaceAttrName)) {
      adapter.bindToView(argument);
      continue;
    }
    Type bytes = getPartTypes(argument.getType()).front();
    adapter.body.bind(
        argument, {c.convert(adapter.arguments[1], bytes), c.index(INT64_MAX)});
  }
  if (failed(adapter.body.convert(run.front())))
    return failure();
  emitc::ReturnOp::create(c, Value());
  return success();
}

static std::string spellArray(ArrayRef<int64_t> numbers) {
  if (numbers.empty())
    return "NULL";
  auto spell = [](int64_t number) {
    return number == MGB_DYNAMIC ? "MGB_DYNAMIC" : std::to_string(number);
  };
  return "(const int64_t[]){" +
         llvm::join(llvm::map_range(numbers, spell), ", ") + "}";
}

static std::string spellParameters(ArrayRef<Parameter> parameters) {
  if (parameters.empty())
    return "NULL";
  std::string text = "(const MgbParameter[]){\n";
  for (const Parameter &each : parameters)
    text += llvm::formatv(
        "    {{.dtype = {{{0}, {1}, 1}, .flags = {2}, .rank = {3}, "
        ".alignment = {4},\n"
        "     .shape = {5},\n"
        "     .strides = {6},\n"
        "     .inPlaceInputs = {7}, .numInPlaceInputs = {8}},\n",
        unsigned(each.dtype.code), unsigned(each.dtype.bits), each.flags,
        each.shape.size(), each.dtype.bits / 8, spellArray(each.shape),
        spellArray(each.strides), spellArray(each.inPlaceInputs),
        each.inPlaceInputs.size());
  return text + "  }";
}

static std::string spellIndexChecks(ArrayRef<StringRef> checks) {
  if (checks.empty())
    return "";
  std::string text = "\n  .numIndexChecks = " + std::to_string(checks.size()) +
                     ",\n  .indexChecks = (const char *const[]){\n";
  for (StringRef check : checks)
    text += "    " + quoteForC(check) + ",\n";
  return text + "  },";
}

static constexpr char kExports[] = R"(const MgbFunction {1}{0} = {{
  .abiVersion = {4},
  .numArguments = {5},
  .numResults = {6},
  .numKernels = {7},
  .name = "{0}",
  .parameters = {8},
  .shapes = mgb_check_{0},
  .run = mgb_compute_{0},{9}
};

MgbCode {2}{0}(const MgbContext *context, const MgbCall *call, MgbStatus *status) {{
  return mgbRun(context, call, status, &{1}{0});
}

MgbCode {3}{0}(MgbCall *call, MgbStatus *status) {{
  return mgbInferShapes(call, status, &{1}{0});
}
)";

LogicalResult mgb::emitEntries(CBuilder &c, func::FuncOp function,
                               const SymbolTable &symbols) {
  if (!isIdentifier((kEntryPrefix + function.getName()).str()))
    return function.emitOpError("must have a name that can end a C identifier");
  FailureOr<Descriptor> descriptor = describe(function);
  if (failed(descriptor))
    return failure();
  func::FuncOp shapes = findShapeFunction(function, *descriptor, symbols);
  if (!shapes || failed(emitShapeFunction(c, shapes, *descriptor, symbols)) ||
      failed(emitRunFunction(c, function, symbols)))
    return failure();
  c.statement(
      llvm::formatv(kExports, descriptor->name, kDescriptorPrefix, kEntryPrefix,
                    kCompanionPrefix, int(MGB_ABI_VERSION),
                    descriptor->parameters.size() - descriptor->numResults,
                    descriptor->numResults, descriptor->numKernels,
                    spellParameters(descriptor->parameters),
                    spellIndexChecks(descriptor->indexChecks)));
  return success();
}
