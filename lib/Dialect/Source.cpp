//===- Source.cpp - Reading IR from users ---------------------------------===//

#include "Mgb/Dialect/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>

using namespace mlir;
using llvm::MemoryBuffer;

static constexpr uint64_t kMaxTextMiB = 256;
static constexpr unsigned kMaxNesting = 256;

/// The offset of the first bracket that is nested too deeply in its own kind.
static std::optional<size_t> findDeepBracket(StringRef text) {
  constexpr StringLiteral kOpening = "{([<";
  constexpr StringLiteral kClosing = "})]>";
  std::array<unsigned, kOpening.size()> depths = {};
  for (size_t at = 0; at < text.size(); ++at) {
    StringRef rest = text.drop_front(at);
    if (rest.starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (rest.starts_with("->") || rest.starts_with("<=") ||
               rest.starts_with(">=")) {
      ++at;
    } else if (rest.front() == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    } else if (size_t kind = kOpening.find(rest.front()); kind != rest.npos) {
      if (++depths[kind] > kMaxNesting)
        return at;
    } else if (kind = kClosing.find(rest.front()); kind != rest.npos) {
      depths[kind] -= depths[kind] > 0 ? 1 : 0;
    }
  }
  return std::nullopt;
}

llvm::Expected<std::unique_ptr<MemoryBuffer>> mgb::loadSource(StringRef path) {
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return llvm::createStringError("cannot read '" + path +
                                   "': " + buffer.getError().message());
  return prepareSource(std::move(*buffer));
}

llvm::Expected<std::unique_ptr<MemoryBuffer>>
mgb::prepareSource(std::unique_ptr<MemoryBuffer> buffer) {
  if (isBytecode(*buffer))
    return buffer;

  StringRef name = buffer->getBufferIdentifier();
  StringRef text = buffer->getBuffer();
  if (text.size() > kMaxTextMiB << 20)
    return llvm::createStringError(
        llvm::formatv("'{0}' has {1} bytes of text, but the limit is {2} MiB",
                      name, text.size(), kMaxTextMiB));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return llvm::createStringError("'" + name +
                                   "' is UTF-16 text: save it as UTF-8");
  if (std::optional<size_t> offset = findDeepBracket(text))
    return llvm::createStringError(
        llvm::formatv("{0}:{1}: nesting is deeper than the limit of {2}", name,
                      text.take_front(*offset).count('\n') + 1, kMaxNesting));
  if (text.consume_front("\xEF\xBB\xBF"))
    return MemoryBuffer::getMemBufferCopy(text, name);
  return buffer;
}

OwningOpRef<ModuleOp> mgb::parseSource(std::unique_ptr<MemoryBuffer> buffer,
                                       llvm::SourceMgr &sourceMgr,
                                       MLIRContext *context) {
  sourceMgr.AddNewSourceBuffer(std::move(buffer), SMLoc());
  return parseSourceFile<ModuleOp>(sourceMgr, context);
}
