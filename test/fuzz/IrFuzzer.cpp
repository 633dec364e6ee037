//===- IrFuzzer.cpp - Text, through the verifiers and a pipeline ----------===//
//
// An input's first line may name its pipeline in a comment, as mgb-opt's flag.
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"
#include "Mgb/Dialect/Source.h"
#include "Mgb/Pipelines/Registration.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace mlir;

constexpr StringLiteral kFlagPrefix = "// --";
constexpr StringLiteral kPipelines[] = {
    "mgb-cpu-pipeline", "mgb-convert-to-llvm",   "mgb-gpu-pipeline",
    "mgb-grad",         "mgb-convert-to-linalg", "mgb-convert-from-linalg"};

constexpr StringLiteral kExtremeNumbers[] = {
    "0",          "1",
    "2",          "17",
    "-1",         "65536",
    "2147483648", "9223372036854775807",
    "?",          "-9223372036854775807"};
constexpr StringLiteral kElementTypes[] = {"f16", "bf16", "f32",  "f64",
                                           "i1",  "i8",   "ui16", "i32",
                                           "i64", "si32", "i7",   "index"};

/// Removes the line that names the pipeline, if there is one.
static StringRef consumePipeline(StringRef &text) {
  auto [line, rest] = text.split('\n');
  if (!line.consume_front(kFlagPrefix) || !llvm::is_contained(kPipelines, line))
    return kPipelines[0];
  text = rest;
  return line;
}

static const DialectRegistry &getRegistry() {
  static const DialectRegistry registry = [] {
    mgb::registerPasses();
    DialectRegistry dialects;
    mgb::registerDialects(dialects);
    return dialects;
  }();
  return registry;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef text(data, size);
  StringRef pipeline = consumePipeline(text);
  auto source = llvm::expectedToOptional(
      mgb::prepareSource(llvm::MemoryBuffer::getMemBufferCopy(text)));
  if (!source || isBytecode(**source))
    return 0;

  MLIRContext context(getRegistry(), MLIRContext::Threading::DISABLED);
  bool hasError = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    hasError |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
  });
  llvm::SourceMgr sourceMgr;
  OwningOpRef<ModuleOp> module =
      mgb::parseSource(std::move(*source), sourceMgr, &context);
  if (!module) {
    require(hasError, "text that is refused gets an error");
    return 0;
  }

  std::string printed;
  llvm::raw_string_ostream stream(printed);
  module->print(stream);
  require(bool(parseSourceString<ModuleOp>(printed, &context)),
          "what is printed parses again");

  PassManager passes(&context, ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  require(succeeded(parsePassPipeline(pipeline, passes)),
          "the pipeline is registered");
  require(succeeded(passes.run(*module)) || hasError,
          "a pipeline that fails reports an error");
  return 0;
}

namespace {

/// Changes whole tokens and lines, as changed bytes seldom get past the parser.
class Mutator {
public:
  Mutator(StringRef input, unsigned seed)
      : text(input), pipeline(consumePipeline(text)), random(seed) {
    for (StringRef rest = text; !rest.empty();) {
      tokens.push_back(rest.take_front(getTokenLength(rest)));
      rest = rest.drop_front(tokens.back().size());
    }
  }

  std::string mutate() {
    switch (random() % 8) {
    case 0:
      pipeline = pick(ArrayRef(kPipelines));
      break;
    case 1:
      copyLine();
      break;
    case 2:
      replace([](StringRef token) { return token.starts_with("%"); });
      break;
    case 3:
      replace([](StringRef token) { return llvm::isAlpha(token[0]); });
      break;
    case 4:
      replace(isElementType, kElementTypes);
      break;
    case 5:
      replace(isNumber);
      break;
    default:
      replace(isNumber, kExtremeNumbers);
    }
    return (kFlagPrefix + pipeline + "\n" + llvm::join(tokens, "")).str();
  }

private:
  static bool isNumber(StringRef token) {
    return llvm::isDigit(token[0]) || token == "?";
  }

  static bool isElementType(StringRef token) {
    return llvm::is_contained(kElementTypes, token);
  }

  /// An `x` stands alone, so that `4x8xf32` is five tokens.
  static size_t getTokenLength(StringRef rest) {
    auto isInWord = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    if (llvm::isDigit(rest[0]))
      return rest.take_while(llvm::isDigit).size();
    if (rest[0] == '%' || (llvm::isAlpha(rest[0]) && rest[0] != 'x'))
      return 1 + rest.drop_front().take_while(isInWord).size();
    return 1;
  }

  template <typename T>
  StringRef pick(ArrayRef<T> choices) {
    return choices[random() % choices.size()];
  }

  /// Puts one of `others`, or else a token of the same kind, in place of a
  /// token: once or, so that types still agree, wherever it stands.
  void replace(function_ref<bool(StringRef)> isOfKind,
               ArrayRef<StringLiteral> others = {}) {
    auto ofKind = llvm::filter_to_vector(tokens, isOfKind);
    if (ofKind.empty())
      return;
    StringRef old = pick<StringRef>(ofKind);
    StringRef other = others.empty() ? pick<StringRef>(ofKind) : pick(others);
    bool isEverywhere = random() % 2;
    for (StringRef &token : tokens)
      if (isEverywhere ? token == old : token.data() == old.data())
        token = other;
  }

  void copyLine() {
    SmallVector<StringRef> lines;
    text.split(lines, '\n');
    StringRef from = pick<StringRef>(lines), to = pick<StringRef>(lines);
    tokens = {text.take_front(to.begin() - text.begin()), from,
              text.drop_front(to.end() - text.begin())};
  }

  StringRef text;
  StringRef pipeline;
  std::minstd_rand random;
  SmallVector<StringRef> tokens;
};

} // namespace

size_t LLVMFuzzerCustomMutator(char *data, size_t size, size_t maxSize,
                               unsigned seed) {
  if (seed % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  return Mutator({data, size}, seed).mutate().copy(data, maxSize);
}
