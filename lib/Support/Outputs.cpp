//===- Outputs.cpp - Writing several files, or none -----------------------===//

#include "Mgb/Support/Outputs.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>
#include <list>
#include <unistd.h>

using namespace mlir;
using namespace mlir::mgb;
namespace fs = llvm::sys::fs;

static std::error_code write(const OutputFile &file,
                             llvm::raw_fd_ostream &stream) {
  file.write(stream);
  stream.flush();
  std::error_code code = stream.error();
  stream.clear_error();
  return code;
}

namespace {

/// A file that is written beside its destination, and then renamed.
class Output {
public:
  explicit Output(const OutputFile &file) : file(file), path(file.path) {}

  ~Output() {
    if (temporary)
      llvm::consumeError(temporary->discard());
  }

  StringRef getDestination() const { return destination; }

  /// Whether the path is a pipe or a device, which must not be replaced.
  bool isStream() const { return path == "-" || fs::is_other(status); }

  llvm::Error prepare() { return explain(writeTemporary()); }

  llvm::Error commit() {
    if (isStream()) {
      std::error_code code;
      llvm::raw_fd_ostream stream(path, code);
      return explain(code ? code : write(file, stream));
    }
    llvm::Error error = temporary->keep(destination);
    temporary.reset();
    return explain(llvm::errorToErrorCode(std::move(error)));
  }

private:
  std::error_code writeTemporary() {
    bool exists = path != "-" && !fs::status(path, status);
    if (fs::is_directory(status))
      return make_error_code(std::errc::is_a_directory);
    if (exists)
      if (std::error_code code = fs::access(path, fs::AccessMode::Write))
        return code;
    // The file behind /dev/stdout may be a log that the shell appends to.
    if (fs::file_status out; exists && !fs::status(STDOUT_FILENO, out) &&
                             fs::equivalent(status, out))
      path = "-";
    if (isStream())
      return {};

    std::error_code code;
    std::filesystem::path absolute =
        std::filesystem::absolute(path.str(), code);
    if (!code)
      destination = std::filesystem::weakly_canonical(absolute, code);
    if (code)
      return code;
    auto created = fs::TempFile::create(
        llvm::sys::path::parent_path(destination) + "/.mgb-%%%%%%%%",
        exists ? status.permissions() : fs::all_read | fs::all_write);
    if (!created)
      return llvm::errorToErrorCode(created.takeError());
    temporary.emplace(std::move(*created));
    llvm::raw_fd_ostream stream(temporary->FD, /*shouldClose=*/false);
    return write(file, stream);
  }

  llvm::Error explain(std::error_code code) const {
    if (!code)
      return llvm::Error::success();
    return llvm::createStringError("cannot write '" + path +
                                   "': " + code.message());
  }

  const OutputFile &file;
  StringRef path;
  fs::file_status status;
  /// The path with its links resolved, so that renaming replaces none.
  std::string destination;
  std::optional<fs::TempFile> temporary;
};

} // namespace

llvm::Error mgb::writeOutputs(ArrayRef<OutputFile> files) {
  std::list<Output> outputs;
  llvm::StringSet<> destinations;
  for (const OutputFile &file : files) {
    Output &output = outputs.emplace_back(file);
    if (llvm::Error error = output.prepare())
      return error;
    if (!output.isStream() &&
        !destinations.insert(output.getDestination()).second)
      return llvm::createStringError("two outputs go to '" + file.path + "'");
  }
  // Streams go first, because writing one can still fail.
  for (bool streams : {true, false})
    for (Output &output : outputs)
      if (output.isStream() == streams)
        if (llvm::Error error = output.commit())
          return error;
  return llvm::Error::success();
}

llvm::Error mgb::writeOutput(StringRef path, StringRef contents) {
  return writeOutputs(
      OutputFile{path.str(), [&](raw_ostream &stream) { stream << contents; }});
}
