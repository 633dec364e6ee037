//===- Cache.cpp - Compiling each function once ---------------------------===//

#include "Mgb/Jit/Cache.h"

#include "DiskCache.h"
#include "Expression.h"
#include "MemoryCache.h"
#include "Mgb/Codegen/LibraryTable.h"
#include "Mgb/Jit/Specialize.h"
#include "Mgb/Transforms/Places.h"
#include "Settings.h"
#include "llvm/Support/FormatVariadic.h"

#include <atomic>
#include <cstdio>

using namespace mlir;
using namespace mlir::mgb;

/// What loading adds to an object: part-filled pages and the linker's records.
static constexpr uint64_t kLoadedOverheadBytes = 34 << 10;

/// What holding an expression adds: its keys, and the nodes that hold them.
static constexpr uint64_t kExpressionOverheadBytes = 512;

/// Expressions get one part in this many of the memory, and code the rest.
static constexpr uint64_t kExpressionShare = 4;

namespace {

using SharedExpression = std::shared_ptr<const Expression>;
using ExpressionEntry = MemoryCache<SharedExpression>::Entry;
using CodeEntry = MemoryCache<Executable>::Entry;

struct Caches {
  static Caches &get() {
    // Never destroyed, since other threads may be running its code at exit.
    static auto *caches = new Caches;
    return *caches;
  }

  MemoryCache<SharedExpression> expressions;
  MemoryCache<Executable> executables;
  std::atomic<uint64_t> compiles;
  std::atomic<uint64_t> diskHits;
};

/// One source's way through both levels.
class Lookup {
public:
  Lookup(StringRef source, StringRef functionName)
      : source(source), functionName(functionName) {}

  llvm::Expected<SharedExpression> getExpression() {
    Digest key =
        digestOf({"expression", getBuildDigest(), source, functionName});
    return caches.expressions.get(key, memoryBytes / kExpressionShare,
                                  [&] { return makeExpression(key); });
  }

  llvm::Expected<Executable> getExecutable(const Expression &expression,
                                           const Request &request) {
    // This stops compiling when an option is added, until the key has it too.
    const auto &[target, fuse, vectorize] = request.options;
    auto [externals, addresses] =
        LibraryTable::get().getFingerprint(expression.externals);
    Digest key = digestOf({"code", getBuildDigest(), expression.digest,
                           externals, describeSpecialization(request.examples),
                           request.backend.getProperties().name,
                           request.backend.getFingerprint(),
                           request.device.getFingerprint(), target,
                           llvm::formatv("{0} {1}", fuse, vectorize).str()});
    // What is in memory has been linked, and what is on disk has not.
    return caches.executables.get(key + addresses,
                                  memoryBytes - memoryBytes / kExpressionShare,
                                  [&] { return makeExecutable(key, request); });
  }

private:
  llvm::Expected<ExpressionEntry> makeExpression(const Digest &key) {
    std::optional<std::string> stored = read(key);
    std::optional<Expression> found =
        stored ? Expression::deserialize(*stored) : std::nullopt;
    if (!found) {
      if (llvm::Error error = parse())
        return error;
      stored = parsed.serialize();
      write(key, *stored);
      found = Expression::deserialize(*stored);
    }
    auto made = std::make_shared<Expression>(std::move(*found));
    return ExpressionEntry{made, kExpressionOverheadBytes + stored->size() +
                                     made->places.size() * sizeof(std::string)};
  }

  /// What is stored is the object, then the name that its symbols were given.
  llvm::Expected<CodeEntry> makeExecutable(const Digest &key,
                                           const Request &request) {
    auto load = [&](StringRef stored) -> llvm::Expected<CodeEntry> {
      auto [object, name] = stored.rsplit('\0');
      llvm::Expected<Executable> loaded = request.backend.load(object, name);
      if (!loaded)
        return loaded.takeError();
      return CodeEntry{std::move(*loaded),
                       object.size() + kLoadedOverheadBytes};
    };
    if (std::optional<std::string> stored = read(key)) {
      if (auto entry = llvm::expectedToOptional(load(*stored))) {
        ++caches.diskHits;
        return std::move(*entry);
      }
    }

    if (llvm::Error error = parse())
      return error;
    llvm::Expected<std::string> object = program->compile(request);
    if (!object)
      return object.takeError();
    ++caches.compiles;
    std::string stored = *object + '\0' + parsed.name;
    auto entry = load(stored);
    if (entry)
      write(key, stored);
    return entry;
  }

  llvm::Error parse() {
    if (program)
      return llvm::Error::success();
    if (llvm::Error error =
            Program::parse(source, functionName).moveInto(program))
      return error;
    parsed = Expression::extract(program->getFunction());
    return llvm::Error::success();
  }

  /// Whoever asks for intermediate files needs a real compile.
  std::optional<std::string> read(const Digest &key) const {
    return disk && !settings::getWorkFolder() ? disk->read(key) : std::nullopt;
  }

  void write(const Digest &key, StringRef contents) const {
    if (disk)
      disk->write(key, contents);
  }

  StringRef source;
  StringRef functionName;
  Caches &caches = Caches::get();
  uint64_t memoryBytes = settings::getMemoryCacheBytes();
  std::optional<DiskCache> disk = DiskCache::open();
  /// Both are set by the first miss.
  std::unique_ptr<Program> program;
  Expression parsed;
};

} // namespace

CachedFunction::CachedFunction(Executable code, SharedExpression expression,
                               int32_t device)
    : function(code.getFunction()), code(std::move(code)),
      expression(std::move(expression)), defaultContext{.device = device} {
  function.name = this->expression->name.c_str();
}

void CachedFunction::namePlace(MgbStatus &status) const {
  std::string message = fillInPlace(status.message, expression->places);
  std::snprintf(status.message, sizeof status.message, "%s", message.c_str());
}

llvm::Expected<CachedFunction> mgb::compileCached(StringRef source,
                                                  StringRef functionName,
                                                  const Request &request) {
  Lookup lookup(source, functionName);
  llvm::Expected<SharedExpression> expression = lookup.getExpression();
  if (!expression)
    return expression.takeError();
  llvm::Expected<Executable> code = lookup.getExecutable(**expression, request);
  if (!code)
    return code.takeError();
  return CachedFunction(std::move(*code), std::move(*expression),
                        request.device.index);
}

MgbCacheInfo mgb::getCacheInfo() {
  Caches &caches = Caches::get();
  auto expressions = caches.expressions.getCounts();
  auto executables = caches.executables.getCounts();
  return {.compiles = caches.compiles,
          .memoryHits = executables.hits,
          .diskHits = caches.diskHits,
          .evictions = executables.evictions,
          .expressions = expressions.entries,
          .executables = executables.entries,
          .bytes = expressions.bytes + executables.bytes};
}

void mgb::clearMemoryCache() {
  Caches::get().expressions.clear();
  Caches::get().executables.clear();
}
