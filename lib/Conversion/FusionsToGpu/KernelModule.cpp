//===- KernelModule.cpp - A module's kernels, and their launches ----------===//

#include "KernelModule.h"

#include "../Fusions.h"
#include "Mgb/Codegen/Storage.h"
#include "Mgb/Dialect/Kernels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::mgb;

static gpu::GPUModuleOp getOrCreateKernels(ModuleOp module) {
  auto kernels = module.lookupSymbol<gpu::GPUModuleOp>(kKernelModuleName);
  if (kernels)
    return kernels;
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  builder.getUnitAttr());
  return gpu::GPUModuleOp::create(builder, module.getLoc(), kKernelModuleName);
}

KernelModule::KernelModule(ModuleOp module)
    : kernels(getOrCreateKernels(module)), symbols(kernels) {}

OwningOpRef<gpu::GPUFuncOp> KernelModule::createKernel(Location loc,
                                                       unsigned maxThreads) {
  ImplicitLocOpBuilder builder(loc, loc.getContext());
  auto kernel = gpu::GPUFuncOp::create(builder, "kernel",
                                       builder.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  kernel->setAttr(kMaxThreadsAttrName,
                  builder.getI32IntegerAttr(int32_t(maxThreads)));
  builder.setInsertionPointToEnd(&kernel.getBody().front());
  gpu::ReturnOp::create(builder);
  return kernel;
}

/// Makes `kernel` self-contained. Returns the values for its new arguments.
static SmallVector<Value> capture(ImplicitLocOpBuilder &host,
                                  gpu::GPUFuncOp kernel) {
  Region &body = kernel.getBody();
  IRRewriter rewriter(host.getContext());
  (void)runRegionDCE(rewriter, body);
  SetVector<Value> used;
  body.walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (!body.isAncestor(operand.getParentRegion()))
        used.insert(operand);
    }
  });
  SmallVector<Value> ordered;
  for (bool isBuffer : {true, false})
    llvm::copy_if(used, std::back_inserter(ordered), [&](Value value) {
      return isa<MemRefType>(value.getType()) == isBuffer;
    });

  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body.front());
  SmallVector<Value> passed;
  for (Value value : ordered) {
    Value inside;
    if (matchPattern(value, m_Constant())) {
      inside = builder.clone(*value.getDefiningOp())->getResult(0);
    } else {
      bool isBool = value.getType().isInteger(1);
      passed.push_back(isBool ? toMemory(host, value) : value);
      inside = body.addArgument(passed.back().getType(), value.getLoc());
      if (isBool)
        inside = fromMemory(builder, inside, value.getType());
    }
    replaceAllUsesInRegionWith(value, inside, body);
  }
  kernel.setFunctionType(builder.getFunctionType(body.getArgumentTypes(), {}));
  return passed;
}

/// Every kind of device takes a C identifier.
static std::string getKernelName(Operation *origin, size_t number) {
  auto function = origin->getParentOfType<SymbolOpInterface>();
  std::string name = function && !isa<ModuleOp>(function)
                         ? function.getName().str()
                         : std::string();
  std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
  if (name.empty() || !llvm::isAlpha(name.front()))
    name.insert(0, "mgb");
  return name + "_kernel" + std::to_string(number);
}

gpu::GPUFuncOp KernelModule::intern(OwningOpRef<gpu::GPUFuncOp> kernel,
                                    Operation *origin) {
  auto &candidates = byHash[SameKernel::getHashValue(*kernel)];
  for (gpu::GPUFuncOp other : candidates) {
    if (other->getAttr(kMaxThreadsAttrName) ==
            (*kernel)->getAttr(kMaxThreadsAttrName) &&
        OperationEquivalence::isRegionEquivalentTo(
            &other.getBody(), &kernel->getBody(),
            OperationEquivalence::IgnoreLocations))
      return other;
  }
  kernel->setName(getKernelName(origin, numKernels++));
  symbols.insert(*kernel);
  return candidates.emplace_back(kernel.release());
}

void KernelModule::launch(ImplicitLocOpBuilder &host,
                          OwningOpRef<gpu::GPUFuncOp> kernel, Operation *origin,
                          const Geometry &geometry) {
  SmallVector<Value> arguments = capture(host, *kernel);
  Value one = arith::ConstantIndexOp::create(host, 1);
  Value sharedBytes;
  if (geometry.sharedBytes > 0)
    sharedBytes = arith::ConstantIntOp::create(host, geometry.sharedBytes, 32);
  auto launch = gpu::LaunchFuncOp::create(
      host, intern(std::move(kernel), origin),
      gpu::KernelDim3{geometry.blocks, one, one},
      gpu::KernelDim3{geometry.threads, one, one}, sharedBytes, arguments);
  if (geometry.isCooperative)
    launch->setAttr(kCooperativeAttrName, host.getUnitAttr());
}
