//===- Program.cpp - A parsed function, ready to compile ------------------===//

#include "Mgb/Jit/Program.h"

#include "Mgb/Dialect/Dialect.h"
#include "Mgb/Dialect/Source.h"
#include "Mgb/Export/LLVMIR.h"
#include "Mgb/Jit/Specialize.h"
#include "Mgb/Pipelines/Registration.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"

using namespace mlir;
using namespace mlir::mgb;

char DiagnosticError::ID;

Program::Program(const DialectRegistry &registry)
    : context(registry, MLIRContext::Threading::DISABLED),
      diagnosticStream(diagnostics),
      handler(sourceMgr, &context, diagnosticStream) {
  context.printOpOnDiagnostic(false);
  context.loadDialect<MgbDialect>();
}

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
  DialectRegistry registry;
  registerDialects(registry);
  std::unique_ptr<Program> program(new Program(registry));
  program->module =
      parseSource(std::move(source), program->sourceMgr, &program->context);
  if (!program->module)
    return program->takeDiagnostics();
  if (llvm::Error error = program->selectFunction(functionName))
    return error;

  PassManager pm(&program->context);
  buildInlinePipeline(pm);
  if (failed(pm.run(*program->module)))
    return program->takeDiagnostics();
  return program;
}

llvm::Error
Program::withCopy(function_ref<LogicalResult(func::FuncOp)> transform) {
  OwningOpRef<ModuleOp> copy = module->clone();
  if (failed(transform(copy->lookupSymbol<func::FuncOp>(function.getName()))))
    return takeDiagnostics();
  return llvm::Error::success();
}

static LogicalResult checkRunsHere(ModuleOp module) {
  TargetAttr target = getOrSetTarget(module);
  TargetAttr host = llvm::cantFail(lookupTarget(module.getContext(), "native"));
  if (llvm::Triple(target.getTriple()).getArch() !=
      llvm::Triple(host.getTriple()).getArch())
    return module.emitError("cannot run code for ")
           << target.getTriple() << " on " << host.getTriple();
  for (StringRef feature : llvm::split(host.getFeatures(), ','))
    if (feature.consume_front("-") && target.hasFeature(feature))
      return module.emitError("cannot run code for ")
             << target.getCpu() << " on this machine, which lacks " << feature;
  return success();
}

static std::unique_ptr<llvm::MemoryBuffer>
compileToObject(ModuleOp module, const CpuOptions &options) {
  PassManager pm(module.getContext());
  // The source has been verified, and the export verifies the outcome.
  pm.enableVerifier(false);
  buildCpuPipeline(pm, options);
  if (failed(pm.run(module)) || failed(checkRunsHere(module)))
    return nullptr;

  std::unique_ptr<llvm::TargetMachine> machine = createTargetMachine(module);
  if (!machine)
    return nullptr;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> exported =
      exportLLVMIR(module, *machine, context);
  if (!exported)
    return nullptr;
  auto object = llvm::orc::SimpleCompiler(*machine)(*exported);
  if (!object) {
    module.emitError(toString(object.takeError()));
    return nullptr;
  }
  return std::move(*object);
}

llvm::Expected<Executable> Program::compile(const CpuOptions &options,
                                            ArrayRef<DLTensor> examples) {
  std::unique_ptr<llvm::MemoryBuffer> object;
  if (llvm::Error error = withCopy([&](func::FuncOp copy) {
        if (examples.empty() || succeeded(specialize(copy, examples)))
          object = compileToObject(copy->getParentOfType<ModuleOp>(), options);
        return success(object != nullptr);
      }))
    return error;
  return Executable::load(std::move(object), function.getName());
}
