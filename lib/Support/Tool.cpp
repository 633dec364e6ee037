//===- Tool.cpp - How a command-line tool fails ---------------------------===//

#include "Mgb/Support/Tool.h"

#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <cstdio>

using mlir::mgb::Tool;

/// Allocates nothing, since there may be no memory left. `llvm::errs` may be
/// gone too: standard output reports its failure as it is destroyed.
[[noreturn]] static void exitWith(void *name, const char *reason, bool) {
  std::fprintf(stderr, "%s: error: %s\n", static_cast<char *>(name), reason);
  llvm::sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

Tool::Tool(const char *name, int &argc, char **&argv)
    : init(argc, argv), name(name) {
  llvm::install_fatal_error_handler(exitWith, const_cast<char *>(name));
  llvm::install_bad_alloc_error_handler(
      [](void *name, const char *, bool) {
        exitWith(name, "out of memory", false);
      },
      const_cast<char *>(name));
  // A file that outgrows `ulimit -f` then fails as it would on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

int Tool::finish(llvm::Error error) const {
  if (!error)
    return EXIT_SUCCESS;
  llvm::outs().flush();
  llvm::WithColor::error(llvm::errs(), name)
      << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}
