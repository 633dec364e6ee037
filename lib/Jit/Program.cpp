//===- Program.cpp - A parsed function, ready to compile ------------------===//

#include "Mgb/Jit/Program.h"

#include "Contexts.h"
#include "Intermediates.h"
#include "Mgb/Dialect/Source.h"
#include "Mgb/Jit/Specialize.h"
#include "Mgb/Pipelines/Pipelines.h"
#include "Modules.h"
#include "Settings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Memory.h"

using namespace mlir;
using namespace mlir::mgb;

char DiagnosticError::ID;
char OutOfMemoryError::ID;

/// LLVM cannot recover from a failed allocation, so no compile starts without
/// room for an ordinary function. The probe touches no page.
static llvm::Error checkRoomToCompile() {
  constexpr size_t kRoomMiB = 64;
  using llvm::sys::Memory;
  std::error_code code;
  llvm::sys::OwningMemoryBlock probe(
      Memory::allocateMappedMemory(kRoomMiB << 20, /*NearBlock=*/nullptr,
                                   Memory::MF_READ | Memory::MF_WRITE, code));
  if (!code)
    return llvm::Error::success();
  return llvm::make_error<OutOfMemoryError>(
      "cannot allocate the " + Twine(kRoomMiB) + " MiB that a compile needs",
      code);
}

Program::Program(StringRef source)
    : context(std::make_unique<ContextLease>(source)),
      diagnosticStream(diagnostics),
      handler(sourceMgr, context->get(), diagnosticStream) {}

Program::~Program() = default;

llvm::Error Program::takeDiagnostics() {
  std::string text = std::exchange(diagnostics, {});
  return llvm::make_error<DiagnosticError>(StringRef(text).rtrim(),
                                           llvm::inconvertibleErrorCode());
}

llvm::Error Program::selectFunction(StringRef name) {
  SmallVector<func::FuncOp> matches;
  SmallVector<StringRef> publicNames;
  for (auto candidate : module->getOps<func::FuncOp>()) {
    if (!candidate.isPublic())
      continue;
    publicNames.push_back(candidate.getName());
    if (name.empty() || candidate.getName() == name)
      matches.push_back(candidate);
    candidate.setPrivate();
  }
  std::string choices = llvm::join(publicNames, ", ");
  if (publicNames.empty())
    return llvm::createStringError("the source has no public function");
  if (matches.empty())
    return llvm::createStringError("no public function is named '" + name +
                                   "': the source has " + choices);
  if (matches.size() > 1)
    return llvm::createStringError("name the function to run: the source has " +
                                   choices);
  function = matches.front();
  function.setPublic();
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<Program>>
Program::parse(std::unique_ptr<llvm::MemoryBuffer> source,
               StringRef functionName) {
  if (llvm::Error error = checkRoomToCompile())
    return error;
  std::unique_ptr<Program> program(new Program(source->getBuffer()));
  program->module = parseSource(std::move(source), program->sourceMgr,
                                program->context->get());
  if (!program->module)
    return program->takeDiagnostics();
  if (llvm::Error error = program->selectFunction(functionName))
    return error;

  // Setting the inliner up takes longer than parsing most functions does.
  if (!llvm::hasSingleElement(*program->module->getBody()) &&
      failed(runPasses(*program->module, buildInlinePipeline)))
    return program->takeDiagnostics();
  return program;
}

llvm::Expected<std::unique_ptr<Program>>
Program::parse(StringRef source, StringRef functionName) {
  auto buffer = copySource(source);
  if (!buffer)
    return buffer.takeError();
  return parse(std::move(*buffer), functionName);
}

llvm::Error
Program::withCopy(function_ref<LogicalResult(func::FuncOp)> transform) {
  OwningOpRef<ModuleOp> copy = module->clone();
  if (failed(transform(copy->lookupSymbol<func::FuncOp>(function.getName()))))
    return takeDiagnostics();
  return llvm::Error::success();
}

llvm::Error Program::withCopyAt(const Request &request, Stage stage,
                                function_ref<LogicalResult(func::FuncOp)> use) {
  return withCopy([&](func::FuncOp copy) {
    if (!request.examples.empty() && failed(specialize(copy, request.examples)))
      return failure();
    if (stage == Stage::Fused &&
        failed(runPasses(
            copy->getParentOfType<ModuleOp>(), [&](OpPassManager &pm) {
              buildFusionStages(pm, request.options.fuse,
                                request.backend.getProperties().limits);
            })))
      return failure();
    return use(copy);
  });
}

llvm::Expected<std::string> Program::lower(const Request &request,
                                           Stage stage) {
  FailureOr<std::string> result;
  auto finish = [&](func::FuncOp copy) -> LogicalResult {
    auto module = copy->getParentOfType<ModuleOp>();
    result = stage <= Stage::Fused
                 ? printModule(module)
                 : request.backend.lower(module, request.options,
                                         request.device, stage);
    return result;
  };
  if (llvm::Error error =
          withCopyAt(request, std::min(stage, Stage::Fused), finish))
    return error;
  return std::move(*result);
}

llvm::Expected<std::string> Program::compile(const Request &request) {
  if (std::optional<std::string> folder = settings::getWorkFolder())
    if (llvm::Error error = keepIntermediates(*this, request, *folder))
      return error;
  return lower(request, Stage::Object);
}
