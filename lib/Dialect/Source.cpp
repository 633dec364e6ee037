//===- Source.cpp - Reading IR from users ---------------------------------===//

#include "Mgb/Dialect/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <array>
#include <unistd.h>

using namespace mlir;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

static constexpr uint64_t kMaxTextMiB = 256;
static constexpr unsigned kMaxNesting = 256;
static constexpr unsigned kMaxAliasNesting = 1024;
static constexpr unsigned kMaxOperators = 4096;

static bool isNameCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$' || c == '-';
}

namespace {

/// Finds what would exhaust the parser's stack, or take it long to reach, in
/// one quick pass. MLIR recurses on each bracket and on each operator of an
/// affine expression, and walks and prints an alias as if it were written out.
class Scanner {
public:
  explicit Scanner(StringRef text) : rest(text) {}

  /// Stops at the first limit that the text is past, and says which.
  std::optional<std::string> findExcess() {
    while (!rest.empty() && !excess)
      scanToken();
    return excess;
  }

  StringRef getRest() const { return rest; }

private:
  enum Bracket : uint8_t { Brace, Parenthesis, Square, Angle };

  /// An alias with those that it uses written out.
  struct Expansion {
    unsigned depth = 0;
    uint64_t bytes = 0;
  };

  void scanToken();
  void scanString();
  void scanValue();
  void scanAlias();
  void open(Bracket kind);
  void close(Bracket kind) { depths[kind] -= depths[kind] > 0 ? 1 : 0; }
  void endDefinition();

  StringRef takeName() {
    StringRef name = rest.take_front(
        1 + rest.drop_front().take_while(isNameCharacter).size());
    rest = rest.drop_front(name.size());
    return name;
  }
  void countOperator() {
    limit(++operators, kMaxOperators, "an expression has more operators");
  }
  void limit(uint64_t amount, uint64_t most, StringRef fault) {
    if (amount > most)
      excess = llvm::formatv("{0} than the limit of {1}", fault, most).str();
  }

  StringRef rest;
  std::optional<std::string> excess;
  std::array<unsigned, 4> depths = {};
  unsigned operators = 0;
  /// For each open brace, how many ops with results it holds so far.
  std::array<unsigned, kMaxNesting + 2> ops = {};
  DenseMap<StringRef, Expansion> aliases;
  /// The alias being defined, until the next one or the first value.
  StringRef defined;
  Expansion expansion;
};

} // namespace

void Scanner::open(Bracket kind) {
  limit(++depths[kind], kMaxNesting, "nesting is deeper");
  expansion.depth = std::max(expansion.depth, llvm::sum_of(depths));
}

void Scanner::endDefinition() {
  if (defined.empty())
    return;
  expansion.bytes += rest.begin() - defined.end();
  aliases[std::exchange(defined, {})] = expansion;
}

void Scanner::scanString() {
  size_t end = 1;
  while (end < rest.size() && rest[end] != '"')
    end += rest[end] == '\\' ? 2 : 1;
  rest = rest.substr(end + 1);
}

/// A million ops take seconds to parse. `mgb-check-limits` has the exact count.
void Scanner::scanValue() {
  endDefinition();
  takeName();
  StringRef next = rest.ltrim();
  if (next.consume_front("=") && !next.ltrim().starts_with("%"))
    limit(++ops[depths[Brace]], mgb::kMaxOps, "a function has more ops");
}

void Scanner::scanAlias() {
  StringRef name = takeName();
  if (llvm::sum_of(depths) == 0 && rest.ltrim().starts_with("=")) {
    endDefinition();
    defined = name;
    expansion = {};
  } else if (!defined.empty()) {
    Expansion used = aliases.lookup(name);
    expansion.depth =
        std::max(expansion.depth, llvm::sum_of(depths) + used.depth);
    expansion.bytes += used.bytes;
    limit(expansion.depth, kMaxAliasNesting,
          "nesting through aliases is deeper");
    limit(llvm::divideCeil(expansion.bytes, 1 << 20), kMaxTextMiB,
          "an alias stands for more MiB of text");
  }
}

void Scanner::scanToken() {
  switch (rest.front()) {
  case '"':
    return scanString();
  case '%':
    return scanValue();
  case '#':
  case '!':
    return scanAlias();
  case '/':
    if (!rest.starts_with("//"))
      break;
    rest = rest.drop_until([](char c) { return c == '\n' || c == '\r'; });
    return;
  case '{':
    open(Brace);
    ops[depths[Brace]] = operators = 0;
    break;
  case '}':
    close(Brace);
    [[fallthrough]];
  case ',':
  case ':':
  case '=':
    operators = 0;
    break;
  case '(':
    open(Parenthesis);
    break;
  case ')':
    close(Parenthesis);
    break;
  case '[':
    open(Square);
    break;
  case ']':
    close(Square);
    break;
  case '<':
    if (rest.consume_front("<="))
      return;
    open(Angle);
    break;
  case '>':
    if (rest.consume_front(">="))
      return;
    close(Angle);
    break;
  case '-':
    if (rest.consume_front("->"))
      return;
    [[fallthrough]];
  case '+':
  case '*':
    countOperator();
    break;
  case 'c':
  case 'f':
  case 'm':
    if (rest.starts_with("ceildiv") || rest.starts_with("floordiv") ||
        rest.starts_with("mod"))
      countOperator();
    break;
  default:
    break;
  }
  rest = rest.drop_front();
}

static llvm::Error checkLength(llvm::MemoryBufferRef source) {
  if (source.getBufferSize() <= kMaxTextMiB << 20 || isBytecode(source))
    return llvm::Error::success();
  return llvm::createStringError(
      llvm::formatv("'{0}' has more text than the limit of {1} MiB",
                    source.getBufferIdentifier(), kMaxTextMiB));
}

/// Stops as soon as the text is too long, since a pipe may never end.
static llvm::Expected<std::unique_ptr<MemoryBuffer>> read(fs::file_t file,
                                                          StringRef name) {
  SmallVector<char, 0> contents;
  for (;;) {
    std::array<char, 1 << 16> chunk;
    llvm::Expected<size_t> size = fs::readNativeFile(file, chunk);
    if (!size)
      return llvm::createStringError("cannot read '" + name +
                                     "': " + toString(size.takeError()));
    contents.append(chunk.begin(), chunk.begin() + *size);
    if (llvm::Error error =
            checkLength({StringRef(contents.data(), contents.size()), name}))
      return error;
    if (*size == 0)
      return mgb::prepareSource(std::make_unique<llvm::SmallVectorMemoryBuffer>(
          std::move(contents), name));
  }
}

llvm::Expected<std::unique_ptr<MemoryBuffer>> mgb::loadSource(StringRef path) {
  if (path == "-")
    return read(fs::getStdinHandle(), "<stdin>");
  llvm::Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return llvm::createStringError("cannot read '" + path +
                                   "': " + toString(file.takeError()));
  llvm::scope_exit closeFile([&] { close(*file); });
  return read(*file, path);
}

llvm::Expected<std::unique_ptr<MemoryBuffer>>
mgb::copySource(StringRef source) {
  constexpr StringLiteral kName = "<source>";
  if (llvm::Error error = checkLength({source, kName}))
    return error;
  std::unique_ptr<MemoryBuffer> copy =
      MemoryBuffer::getMemBufferCopy(source, kName);
  if (!copy)
    return llvm::createStringError("cannot allocate a copy of the source");
  return prepareSource(std::move(copy));
}

llvm::Expected<std::unique_ptr<MemoryBuffer>>
mgb::prepareSource(std::unique_ptr<MemoryBuffer> buffer) {
  if (isBytecode(*buffer))
    return buffer;
  if (llvm::Error error = checkLength(*buffer))
    return error;

  StringRef name = buffer->getBufferIdentifier();
  StringRef text = buffer->getBuffer();
  // With no byte-order mark, every other byte of ASCII in UTF-16 is null.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.take_front(2).contains('\0'))
    return llvm::createStringError("'" + name +
                                   "' is UTF-16 text: save it as UTF-8");
  Scanner scanner(text);
  if (std::optional<std::string> excess = scanner.findExcess())
    return llvm::createStringError(llvm::formatv(
        "{0}:{1}: {2}", name,
        text.drop_back(scanner.getRest().size()).count('\n') + 1, *excess));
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
