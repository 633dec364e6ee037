//===- Contexts.cpp - MLIR contexts that are used again -------------------===//

#include "Contexts.h"

#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Pipelines/Registration.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::mgb;

// A context frees no type or attribute while it lives, so it retires once its
// sources add up to this many bytes.
static constexpr size_t kMaxWear = 256 << 10;
static constexpr size_t kMinWearPerSource = 4 << 10;

thread_local ContextLease::Slot ContextLease::spare;

static std::unique_ptr<MLIRContext> createContext() {
  DialectRegistry registry;
  registerDialects(registry);
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  context->loadDialect<MgbDialect>();
  return context;
}

ContextLease::ContextLease(StringRef source) : slot(std::exchange(spare, {})) {
  if (!slot.context)
    slot = {createContext()};
  // A named LLVM struct would keep its name from the next source.
  slot.wear += source.contains("!llvm")
                   ? kMaxWear
                   : std::max(source.size(), kMinWearPerSource);
}

ContextLease::~ContextLease() {
  slot.context->setRemarkEngine(nullptr);
  if (slot.wear < kMaxWear)
    spare = std::move(slot);
}
