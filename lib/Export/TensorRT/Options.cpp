//===- Options.cpp - The options of a TensorRT project --------------------===//

#include "Mgb/Dialect/Source.h"
#include "Mgb/Export/TensorRT.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::mgb;
using llvm::createStringError;
namespace json = llvm::json;

namespace {

enum class Kind : uint8_t { Text, Name, Flag, Path, Library };

template <typename T>
struct Option {
  StringLiteral key;
  T TensorRTOptions::*member;
  Kind kind;
};

constexpr Option<std::string> kStrings[] = {
    {"project_name", &TensorRTOptions::projectName, Kind::Name},
    {"plugin_version", &TensorRTOptions::pluginVersion, Kind::Text},
    {"plugin_namespace", &TensorRTOptions::pluginNamespace, Kind::Text},
    {"tensorrt_root", &TensorRTOptions::tensorrtRoot, Kind::Path},
    {"mgb_root", &TensorRTOptions::mgbRoot, Kind::Path},
    {"install_dir", &TensorRTOptions::installDir, Kind::Path},
};

constexpr Option<std::vector<std::string>> kLists[] = {
    {"includes", &TensorRTOptions::includes, Kind::Path},
    {"libs", &TensorRTOptions::libs, Kind::Library},
    {"flags", &TensorRTOptions::flags, Kind::Flag},
};

} // namespace

static bool isName(StringRef text) {
  return !text.empty() && text.front() != '-' && llvm::all_of(text, [](char c) {
    return llvm::isAlnum(c) || StringRef("_.+-").contains(c);
  });
}

/// What CMake would not hand on as it is: it splits lists, expands variables
/// and generator expressions, and globs paths and pastes them between quotes.
static StringRef getReservedCharacters(Kind kind) {
  return kind == Kind::Text ? "" : kind == Kind::Flag ? ";[]\\$" : ";[]\\$\"*";
}

static std::string makeAbsolute(StringRef path, StringRef folder) {
  SmallString<128> result;
  llvm::sys::fs::expand_tilde(path, result);
  llvm::sys::path::make_absolute(folder, result);
  llvm::sys::path::remove_dots(result);
  return std::string(result);
}

static llvm::Error readString(const json::Value &value, Kind kind,
                              StringRef folder, std::string &result) {
  auto refuse = [&](const Twine &requirement) {
    return createStringError(
        llvm::formatv("must {0}, but has {1}", requirement.str(), value));
  };
  std::optional<StringRef> text = value.getAsString();
  if (!text)
    return refuse("hold text in quotes");
  bool isPath =
      kind == Kind::Path || (kind == Kind::Library && text->contains('/'));
  result = isPath && !text->empty() ? makeAbsolute(*text, folder) : text->str();
  if (!isPath && (kind == Kind::Name || kind == Kind::Library) &&
      !isName(result))
    return refuse("hold a name of letters, digits and _.+-");
  if (kind == Kind::Flag && !text->starts_with("-"))
    return refuse("hold flags that start with '-', each with its value");
  if (llvm::any_of(result, [](unsigned char c) { return c < ' '; }) ||
      !json::isUTF8(result))
    return refuse("hold UTF-8 with no control characters");
  if (StringRef reserved = getReservedCharacters(kind);
      result.find_first_of(reserved) != std::string::npos)
    return refuse("hold none of " + reserved + ", which CMake reserves");
  return llvm::Error::success();
}

static llvm::Error readOption(StringRef key, const json::Value &value,
                              StringRef folder, TensorRTOptions &options) {
  SmallVector<StringRef> keys;
  for (const auto &[name, member, kind] : kStrings)
    if (keys.emplace_back(name) == key)
      return readString(value, kind, folder, options.*member);
  for (const auto &[name, member, kind] : kLists) {
    if (keys.emplace_back(name) != key)
      continue;
    if (!value.getAsArray())
      return createStringError(
          llvm::formatv("must be a list, but is {0}", value));
    for (const json::Value &item : *value.getAsArray())
      if (llvm::Error error =
              readString(item, kind, folder, (options.*member).emplace_back()))
        return error;
    return llvm::Error::success();
  }
  return createStringError("is unknown: the options are " +
                           llvm::join(keys, ", "));
}

/// LLVM's parser keeps the last of two equal keys. `text` is valid JSON.
static std::optional<std::string> findRepeatedKey(StringRef text) {
  llvm::StringSet<> keys;
  while (!(text = text.substr(text.find('"'))).empty()) {
    size_t end = 1;
    while (text[end] != '"')
      end += text[end] == '\\' ? 2 : 1;
    json::Value string = cantFail(json::parse(text.take_front(end + 1)));
    text = text.drop_front(end + 1).ltrim();
    if (text.starts_with(":") && !keys.insert(*string.getAsString()).second)
      return string.getAsString()->str();
  }
  return std::nullopt;
}

llvm::Expected<TensorRTOptions> TensorRTOptions::load(StringRef path) {
  auto buffer = loadSource(path);
  if (!buffer)
    return buffer.takeError();
  auto refuse = [&](const Twine &problem) {
    return createStringError(path + ": " + problem);
  };
  llvm::Expected<json::Value> parsed = json::parse((*buffer)->getBuffer());
  if (!parsed)
    return refuse(toString(parsed.takeError()));
  if (!parsed->getAsObject())
    return refuse("the options must be a JSON object");
  SmallString<128> folder(llvm::sys::path::parent_path(path));
  if (std::error_code code = llvm::sys::fs::make_absolute(folder))
    return refuse(code.message());
  TensorRTOptions options;
  for (const json::Object::value_type *entry :
       json::sortedElements(*parsed->getAsObject()))
    if (llvm::Error error =
            readOption(entry->first, entry->second, folder, options))
      return refuse("option '" + StringRef(entry->first) + "' " +
                    toString(std::move(error)));
  if (std::optional<std::string> key = findRepeatedKey((*buffer)->getBuffer()))
    return refuse("option '" + *key + "' is given twice");
  return options;
}

json::Object TensorRTOptions::toJSON() const {
  json::Object object;
  for (const auto &option : kStrings)
    object[option.key] = this->*option.member;
  for (const auto &option : kLists)
    object[option.key] = this->*option.member;
  return object;
}
