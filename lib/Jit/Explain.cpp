//===- Explain.cpp - How a function was cut into kernels ------------------===//

#include "Mgb/Jit/Explain.h"

#include "Mgb/Dialect/Target.h"
#include "Mgb/Transforms/Passes.h"
#include "Modules.h"
#include "Traffic.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::mgb;
namespace json = llvm::json;

/// The distinct source lines of `locs`, in order.
static json::Array describeLines(ArrayRef<Location> locs) {
  llvm::SetVector<std::pair<StringRef, unsigned>> lines;
  for (Location loc : locs)
    if (auto place = loc->findInstanceOf<FileLineColLoc>())
      lines.insert({place.getFilename().getValue(), place.getLine()});
  json::Array described;
  for (auto [file, line] : lines)
    described.push_back(json::Object{
        {"file", json::isUTF8(file) ? file.str() : json::fixUTF8(file)},
        {"line", line}});
  return described;
}

static std::string describeOperator(Operation *op) {
  std::string name = op->getName().stripDialect().str();
  if (auto elemwise = dyn_cast<ElemwiseOp>(op))
    return name + " " + stringifyEnum(elemwise.getMode()).str();
  if (auto apply = dyn_cast<ApplyOp>(op))
    return name + " @" + apply.getCallee().str();
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return name + " " + stringifyEnum(reduce.getMode()).str();
  return name;
}

static json::Object describeKernel(FusionOp fusion, Traffic &traffic) {
  json::Array operators;
  SmallVector<Location> locs;
  for (Operator op : fusion.getBody()->getOps<Operator>()) {
    operators.push_back(describeOperator(op));
    locs.push_back(op.getLoc());
  }
  return json::Object{{"operators", std::move(operators)},
                      {"locations", describeLines(locs)},
                      {"bytes_read", traffic.getBytesRead(fusion)},
                      {"bytes_written", traffic.getBytesWritten(fusion)}};
}

namespace {

class CutCollector : public remark::detail::MLIRRemarkStreamerBase {
public:
  explicit CutCollector(json::Array &cuts) : cuts(cuts) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) final {
    cuts.push_back(
        json::Object{{"decision", remark.getRemarkName().str()},
                     {"reason", remark.getArgs().front().val},
                     {"locations", describeLines(remark.getLocation())}});
  }

private:
  json::Array &cuts;
};

} // namespace

llvm::Expected<std::string> mgb::explain(std::unique_ptr<Program> program,
                                         const Request &request) {
  json::Array cuts;
  json::Array kernels;
  std::string target = request.options.target;
  auto describeKernels = [&](func::FuncOp function) -> LogicalResult {
    auto module = function->getParentOfType<ModuleOp>();
    if (request.device.isCpu()) {
      if (failed(runPasses(module, [&](OpPassManager &pm) {
            pm.addPass(createSetTargetPass({request.options.target}));
          })))
        return failure();
      target = getOrSetTarget(module).getCpu();
    } else if (target.empty()) {
      target = request.device.info.target;
    }
    Traffic traffic(function, request.examples);
    function.walk([&](FusionOp fusion) {
      kernels.push_back(describeKernel(fusion, traffic));
    });
    return success();
  };
  // The program keeps its remark engine for good, hence one of our own.
  (void)remark::enableOptimizationRemarks(
      *program->getFunction().getContext(),
      std::make_unique<CutCollector>(cuts),
      std::make_unique<remark::RemarkEmittingPolicyAll>(),
      {.missed = "mgb-fuse"});
  if (llvm::Error error =
          program->withCopyAt(request, Stage::Fused, describeKernels))
    return error;

  // Fusion works from the last operator to the first.
  std::ranges::reverse(cuts);
  return llvm::to_string(json::Value(
      json::Object{{"backend", request.backend.getProperties().name},
                   {"target", target},
                   {"kernels", std::move(kernels)},
                   {"cuts", std::move(cuts)}}));
}
