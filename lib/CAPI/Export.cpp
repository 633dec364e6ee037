//===- Export.cpp - C API that compiles ahead of time ---------------------===//

#include "Mgb/CAPI/Export.h"

#include "ForkGuard.h"
#include "Mgb/Dialect/Source.h"
#include "Mgb/Export/Header.h"
#include "Mgb/Export/Object.h"
#include "Mgb/Pipelines/Registration.h"
#include "Status.h"

using namespace mlir;
using namespace mlir::mgb;

static llvm::Expected<std::string> exportSource(StringRef source,
                                                const MgbExportOptions &options,
                                                MgbExportFormat format) {
  ForkGuard guard;
  auto buffer = copySource(source);
  if (!buffer)
    return buffer.takeError();
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  std::string diagnostics;
  llvm::raw_string_ostream stream(diagnostics);
  llvm::SourceMgr sourceMgr;
  SourceMgrDiagnosticHandler handler(sourceMgr, &context, stream);

  if (auto module = parseSource(std::move(*buffer), sourceMgr, &context)) {
    if (llvm::Error error = setTargets(*module, options.target, options.host))
      return error;
    FailureOr<std::string> file =
        format == MGB_EXPORT_HEADER
            ? emitHeader(*module)
            : exportModule(*module, HostFormat::Object, options.toolkit);
    if (succeeded(file))
      return std::move(*file);
  }
  return llvm::createStringError(StringRef(diagnostics).rtrim());
}

MgbCode mgbExport(const char *source, size_t sourceBytes,
                  const MgbExportOptions *options, MgbExportFormat format,
                  MgbTextCallback receive, void *user, MgbStatus *status) {
  llvm::Expected<std::string> file = exportSource(
      {source, sourceBytes}, options ? *options : MgbExportOptions{}, format);
  if (!file)
    return report(MGB_COMPILE_ERROR, file.takeError(), status);
  receive(user, file->c_str(), file->size());
  return MGB_OK;
}
