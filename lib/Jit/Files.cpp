//===- Files.cpp - Files that only this user can touch --------------------===//

#include "Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <unistd.h>

using namespace mlir;
namespace fs = llvm::sys::fs;

std::error_code mgb::writePrivateFile(const llvm::Twine &path,
                                      llvm::StringRef contents) {
  std::string temporary = (path + ".XXXXXX").str();
  int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0)
    return llvm::errnoAsErrorCode();
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  stream << contents;
  stream.close();
  std::error_code error =
      stream.has_error() ? stream.error() : fs::rename(temporary, path);
  stream.clear_error();
  if (error)
    unlink(temporary.c_str());
  return error;
}

std::optional<std::string> mgb::readPrivateFile(const llvm::Twine &path,
                                                uint64_t maxBytes) {
  int file = open(path.str().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return std::nullopt;
  llvm::scope_exit closeFile([&] { close(file); });
  fs::file_status status;
  if (fs::status(file, status) || !fs::is_regular_file(status) ||
      status.getSize() > maxBytes || status.getUser() != geteuid() ||
      (status.permissions() & (fs::group_write | fs::others_write)))
    return std::nullopt;
  // Read, not mapped: a mapped file that shrinks kills the process.
  llvm::SmallString<0> contents;
  if (llvm::errorToBool(fs::readNativeFileToEOF(file, contents)))
    return std::nullopt;
  return std::string(contents);
}
