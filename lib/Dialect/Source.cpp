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
static constexpr unsigned kMaxOperators = 4096;

static bool startsWithOperator(StringRef text) {
  return StringRef("+-*").contains(text.front()) || text.starts_with("mod") ||
         text.starts_with("floordiv") || text.starts_with("ceildiv");
}

/// MLIR recurses on each bracket, and on each operator of an affine expression.
/// Each kind of bracket is counted on its own.
static llvm::Error checkDepth(StringRef name, StringRef text) {
  constexpr StringLiteral kOpening = "{([<";
  constexpr StringLiteral kClosing = "})]>";
  constexpr StringLiteral kExpressionEnds = ",:={}";
  std::array<unsigned, kOpening.size()> depths = {};
  unsigned operators = 0;
  size_t at = 0;
  auto refuse = [&](StringRef excess, unsigned limit) {
    return llvm::createStringError(
        llvm::formatv("{0}:{1}: {2} than the limit of {3}", name,
                      text.take_front(at).count('\n') + 1, excess, limit));
  };
  for (; at < text.size(); ++at) {
    StringRef rest = text.drop_front(at);
    if (kExpressionEnds.contains(rest.front()))
      operators = 0;
    if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest.starts_with("->") || rest.starts_with("<=") ||
               rest.starts_with(">=")) {
      ++at;
    } else if (rest.front() == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    } else if (size_t kind = kOpening.find(rest.front()); kind != rest.npos) {
      if (++depths[kind] > kMaxNesting)
        return refuse("nesting is deeper", kMaxNesting);
    } else if (kind = kClosing.find(rest.front()); kind != rest.npos) {
      depths[kind] -= depths[kind] > 0 ? 1 : 0;
    } else if (startsWithOperator(rest) && ++operators > kMaxOperators) {
      return refuse("an expression has more operators", kMaxOperators);
    }
  }
  return llvm::Error::success();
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
  if (llvm::Error error = checkDepth(name, text))
    return error;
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
