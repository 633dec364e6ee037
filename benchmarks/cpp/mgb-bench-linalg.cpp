//===- mgb-bench-linalg.cpp - mgb against upstream's lowering -------------===//
//
// Times the part of an MLP block that follows its matrix product: bias, GELU
// and softmax. Every contender starts from the same linalg, runs on one thread,
// and ends in LLVM's -O3 for this CPU. Every result is checked.
//
//===----------------------------------------------------------------------===//

#include "Timing.h"

#include "Mgb/Pipelines/Registration.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"

#include <malloc.h>

#include <random>

using namespace mlir;

static const llvm::ExitOnError check("error: ");

constexpr const char *kBlock = R"(
!all = tensor<{0}x{1}xf32>
!row = tensor<1x{1}xf32>
!column = tensor<{0}x1xf32>
!one = tensor<1x1xf32>
!shift = tensor<1xi8>
func.func @block(%product: !all, %bias: !row) -> !all attributes {{llvm.emit_c_interface} {{
  %shift = "tosa.const"() <{{values = dense<0> : !shift}> : () -> !shift
  %half = "tosa.const"() <{{values = dense<0.5> : !one}> : () -> !one
  %one = "tosa.const"() <{{values = dense<1.0> : !one}> : () -> !one
  %scale = "tosa.const"() <{{values = dense<0.70710678> : !one}> : () -> !one
  %x = tosa.add %product, %bias : (!all, !row) -> !all
  %0 = tosa.mul %x, %scale, %shift : (!all, !one, !shift) -> !all
  %1 = tosa.erf %0 : (!all) -> !all
  %2 = tosa.add %1, %one : (!all, !one) -> !all
  %3 = tosa.mul %x, %half, %shift : (!all, !one, !shift) -> !all
  %gelu = tosa.mul %3, %2, %shift : (!all, !all, !shift) -> !all
  %max = tosa.reduce_max %gelu {{axis = 1 : i32} : (!all) -> !column
  %4 = tosa.sub %gelu, %max : (!all, !column) -> !all
  %exp = tosa.exp %4 : (!all) -> !all
  %sum = tosa.reduce_sum %exp {{axis = 1 : i32} : (!all) -> !column
  %5 = tosa.reciprocal %sum : (!column) -> !column
  %6 = tosa.mul %exp, %5, %shift : (!all, !column, !shift) -> !all
  return %6 : !all
})";

static void runPipeline(ModuleOp module, StringRef pipeline) {
  PassManager pm(module.getContext());
  if (failed(parsePassPipeline(pipeline, pm)) || failed(pm.run(module)))
    check(llvm::createStringError("cannot run " + pipeline));
}

//===----------------------------------------------------------------------===//
// The contenders
//===----------------------------------------------------------------------===//

static void lowerWithMgb(ModuleOp module) {
  runPipeline(module, "mgb-convert-from-linalg,mgb-fuse,mgb-convert-to-vector,"
                      "mgb-lower-math,convert-scf-to-cf,mgb-lower-to-llvm");
}

static void lowerWithUpstream(ModuleOp module) {
  runPipeline(module,
              "linalg-fuse-elementwise-ops,linalg-fold-unit-extent-dims,"
              "linalg-fuse-elementwise-ops,canonicalize,"
              "one-shot-bufferize{bufferize-function-boundaries "
              "function-boundary-type-conversion=identity-layout-map},"
              "buffer-deallocation-pipeline,convert-linalg-to-loops,"
              "expand-strided-metadata,lower-affine,convert-scf-to-cf,"
              "convert-math-to-llvm,convert-math-to-libm,convert-to-llvm,"
              "reconcile-unrealized-casts");
}

/// LLVM vectorises neither calls of the C library nor a sum that must keep its
/// order. This lifts both obstacles, and allows FMAs, at a cost in accuracy.
static void lowerWithTunedUpstream(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathPolynomialApproximationPatterns(patterns);
  (void)applyPatternsGreedily(module, std::move(patterns));
  auto flags = arith::FastMathFlagsAttr::get(
      module.getContext(),
      arith::FastMathFlags::reassoc | arith::FastMathFlags::contract);
  module.walk([&](Operation *op) {
    if (isa<arith::AddFOp, arith::MulFOp>(op))
      op->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
                  flags);
  });
  lowerWithUpstream(module);
}

static std::shared_ptr<ExecutionEngine> compile(ModuleOp module) {
  auto host = check(llvm::orc::JITTargetMachineBuilder::detectHost());
  host.setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive);
  std::unique_ptr<llvm::TargetMachine> machine =
      check(host.createTargetMachine());
  auto optimize = makeOptimizingTransformer(3, 0, machine.get());
  return check(ExecutionEngine::create(module, {.transformer = optimize},
                                       std::move(machine)));
}

//===----------------------------------------------------------------------===//
// Measuring
//===----------------------------------------------------------------------===//

using Matrix = StridedMemRefType<float, 2>;

static Matrix view(float *data, int64_t rows, int64_t columns) {
  return {data, data, 0, {rows, columns}, {columns, 1}};
}

/// The largest relative error in `result`, against the block in f64.
static double findError(const Matrix &product, const Matrix &bias,
                        const Matrix &result) {
  auto [rows, columns] = product.sizes;
  double worst = 0;
  std::vector<double> powers(columns);
  for (int64_t start = 0; start < rows * columns; start += columns) {
    for (int64_t i = 0; i < columns; ++i) {
      double x = double(product.data[start + i]) + bias.data[i];
      powers[i] = std::exp(0.5 * x * std::erfc(-x / std::sqrt(2.0)));
    }
    double sum = llvm::sum_of(powers);
    for (int64_t i = 0; i < columns; ++i) {
      double error = std::abs(result.data[start + i] * sum / powers[i] - 1);
      worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
  }
  return worst;
}

static void measure(MLIRContext &context, int64_t rows, int64_t columns) {
  constexpr double kTolerance = 2e-5;
  std::mt19937 random(rows);
  std::normal_distribution<float> normal;
  std::vector<float> numbers((rows + 1) * columns);
  std::ranges::generate(numbers, [&] { return normal(random); });
  Matrix bias = view(numbers.data(), 1, columns);
  Matrix product = view(numbers.data() + columns, rows, columns);

  std::vector<mgb::bench::Contender> contenders;
  std::vector<double> errors;
  for (auto lower : {lowerWithUpstream, lowerWithTunedUpstream, lowerWithMgb}) {
    auto module = parseSourceString<ModuleOp>(
        llvm::formatv(kBlock, rows, columns).str(), &context);
    // Inputs are read-only, as they are to mgb.
    auto function = module->lookupSymbol<func::FuncOp>("block");
    for (unsigned argument : llvm::seq(function.getNumArguments()))
      function.setArgAttr(argument, "bufferization.writable",
                          BoolAttr::get(&context, false));
    runPipeline(*module, "func.func(tosa-to-linalg,tosa-to-arith),"
                         "tosa-to-tensor,canonicalize");
    lower(*module);
    std::shared_ptr<ExecutionEngine> engine = compile(*module);
    auto *block = reinterpret_cast<void (*)(Matrix *, Matrix *, Matrix *)>(
        check(engine->lookup("_mlir_ciface_block")));

    Matrix result;
    block(&result, &product, &bias);
    errors.push_back(findError(product, bias, result));
    std::free(result.basePtr);
    if (errors.back() > kTolerance)
      check(llvm::createStringError("contender %zu has an error of %g",
                                    errors.size(), errors.back()));
    contenders.emplace_back([engine, block, &product, &bias] {
      Matrix result;
      block(&result, &product, &bias);
      std::free(result.basePtr);
    });
  }

  std::vector<double> times = mgb::bench::timeSideBySide(contenders);
  llvm::outs() << llvm::formatv("| {0}x{1} ", rows, columns);
  for (auto [time, error] : llvm::zip_equal(times, errors))
    llvm::outs() << llvm::formatv("| {0:f1} ({1:e0}) ", time, error);
  llvm::outs() << llvm::formatv("| {0:f1} | {1:f1} |\n", times[0] / times[2],
                                times[1] / times[2]);
  llvm::outs().flush();
}

int main() {
  // Temporaries then reuse warm memory, and fault in no pages.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);

  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllToLLVMIRTranslations(registry);
  registerAllPasses();
  mgb::registerDialects(registry);
  mgb::registerPasses();
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);

  llvm::outs() << "Bias, GELU and softmax in f32 on one thread: median "
                  "microseconds (largest relative error).\n\n"
                  "| Shape | Upstream | Upstream, tuned | mgb | Speed-up | "
                  "Over tuned |\n"
                  "|---|--:|--:|--:|--:|--:|\n";
  measure(context, 64, 256);
  measure(context, 128, 1024);
  measure(context, 256, 4096);
}
