//===- Npy.cpp - NumPy's .npy files ---------------------------------------===//
//
// A file is a magic string, a version, the header's length, the header, and the
// elements. The header is a Python dictionary, such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (8, 5), }
//
//===----------------------------------------------------------------------===//

#include "Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::mgb;
using llvm::createStringError;

constexpr StringLiteral kMagic = "\x93NUMPY";
constexpr char kNativeOrder =
    llvm::endianness::native == llvm::endianness::little ? '<' : '>';

/// NumPy has no bf16, so ml_dtypes saves it as two bytes of no type ('V').
constexpr std::pair<char, uint8_t> kKinds[] = {{'f', kDLFloat},
                                               {'i', kDLInt},
                                               {'u', kDLUInt},
                                               {'b', MGB_DL_BOOL},
                                               {'V', kDLBfloat}};

namespace {

struct Header {
  std::optional<StringRef> descr;
  std::optional<Order> order;
  std::optional<SmallVector<int64_t>> shape;
  bool isStructured = false;
};

class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  /// Returns whether the header is whole and well formed.
  bool parse(Header &header) {
    return consume("{") && parseList("}", [&] { return parseEntry(header); }) &&
           rest.trim().empty() && header.descr && header.order && header.shape;
  }

private:
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool parseList(StringRef closing, function_ref<bool()> parseItem) {
    while (!consume(closing)) {
      if (!parseItem())
        return false;
      if (!consume(","))
        return consume(closing);
    }
    return true;
  }

  bool parseString(StringRef &text) {
    for (StringRef quote : {"'", "\""}) {
      if (consume(quote)) {
        std::tie(text, rest) = rest.split(quote);
        return true;
      }
    }
    return false;
  }

  bool parseExtent(SmallVectorImpl<int64_t> &shape) {
    int64_t &extent = shape.emplace_back();
    if (rest.consumeInteger(10, extent) || extent < 0)
      return false;
    consume("L"); // Python 2's mark of a long integer.
    return true;
  }

  bool parseEntry(Header &header) {
    StringRef key;
    if (!parseString(key) || !consume(":"))
      return false;
    if (key == "descr") {
      header.isStructured = consume("[");
      return !header.isStructured && parseString(header.descr.emplace());
    }
    if (key == "fortran_order") {
      header.order = consume("True") ? Order::ColumnMajor : Order::RowMajor;
      return header.order == Order::ColumnMajor || consume("False");
    }
    SmallVector<int64_t> &shape = header.shape.emplace();
    return key == "shape" && consume("(") &&
           parseList(")", [&] { return parseExtent(shape); });
  }

  StringRef rest;
};

} // namespace

/// Removes everything up to the elements from `contents`.
static llvm::Expected<Header> consumeHeader(StringRef &contents) {
  if (!contents.starts_with(kMagic))
    return createStringError("it is not a .npy file");
  llvm::DataExtractor data(contents, /*IsLittleEndian=*/true,
                           /*AddressSize=*/0);
  llvm::DataExtractor::Cursor cursor(kMagic.size());
  unsigned major = data.getU8(cursor);
  unsigned minor = data.getU8(cursor);
  StringRef text = data.getBytes(cursor, major == 1 ? data.getU16(cursor)
                                                    : data.getU32(cursor));
  bool isTruncated = llvm::errorToBool(cursor.takeError());
  if (contents.size() >= kMagic.size() + 2 &&
      (major < 1 || major > 3 || minor != 0))
    return createStringError(llvm::formatv(
        "its format version must be 1.0, 2.0 or 3.0, but is {0}.{1}", major,
        minor));
  if (isTruncated)
    return createStringError("it is truncated within its header");
  contents = contents.drop_front(cursor.tell());

  Header header;
  if (HeaderParser(text).parse(header))
    return header;
  return createStringError(header.isStructured
                               ? "structured arrays are not supported"
                               : "its header is malformed");
}

static llvm::Expected<DLDataType> parseType(StringRef descr) {
  StringRef name = descr.ltrim("<>|=");
  for (auto [kind, code] : kKinds) {
    for (uint8_t bytes : {1, 2, 4, 8}) {
      DLDataType type = {code, uint8_t(bytes * 8), 1};
      if (name == kind + std::to_string(bytes) && mgbGetTypeName(type))
        return type;
    }
  }
  if (name.starts_with("c"))
    return createStringError("complex numbers are not supported");
  if (name.starts_with("O"))
    return createStringError("arrays of Python objects are not supported");
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(descr.take_front(32));
  return createStringError("its element type '" + escaped +
                           "' is not supported");
}

llvm::Expected<Array> mgb::parseNpy(StringRef contents) {
  llvm::Expected<Header> header = consumeHeader(contents);
  if (!header)
    return header.takeError();
  llvm::Expected<DLDataType> type = parseType(*header->descr);
  if (!type)
    return type.takeError();
  std::optional<size_t> bytes = Array::countBytes(*type, *header->shape);
  if (!bytes)
    return createStringError("its shape has too many elements to address");
  if (*bytes > contents.size())
    return createStringError(llvm::formatv(
        "it is truncated: its shape needs {0} bytes of data, but it has {1}",
        *bytes, contents.size()));

  llvm::Expected<Array> array =
      Array::zeros(*type, *header->shape, *header->order);
  if (!array)
    return array;
  llvm::copy(contents.take_front(*bytes), array->getBytes().begin());
  char byteOrder = header->descr->front();
  if ((byteOrder == '<' || byteOrder == '>') && byteOrder != kNativeOrder)
    for (size_t i = 0; i < array->size(); ++i)
      array->setBits(i, type->bits == 8 ? array->getBits(i)
                                        : array->getBits(i).byteSwap());
  return array;
}

llvm::Expected<Array> mgb::loadNpy(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  llvm::Expected<Array> array =
      file ? parseNpy((*file)->getBuffer())
           : llvm::Expected<Array>(llvm::errorCodeToError(file.getError()));
  if (array)
    return array;
  return createStringError("cannot read '" + path +
                           "': " + toString(array.takeError()));
}

void mgb::writeNpy(const Array &array, raw_ostream &stream) {
  char kind = llvm::find_if(kKinds, [&](auto entry) {
                return entry.second == array.getType().code;
              })->first;
  std::string extents;
  for (int64_t extent : array.getShape())
    extents += std::to_string(extent) + ",";
  std::string header = llvm::formatv(
      "{{'descr': '{0}{1}{2}', 'fortran_order': {3}, 'shape': ({4})}",
      array.getElementBytes() == 1 ? '|' : kNativeOrder, kind,
      array.getElementBytes(),
      array.getOrder() == Order::ColumnMajor ? "True" : "False", extents);

  // Spaces and a newline make the elements start at a multiple of 64 bytes.
  constexpr size_t kPrefixBytes = kMagic.size() + 4;
  header.resize(
      llvm::alignTo(kPrefixBytes + header.size() + 1, 64) - kPrefixBytes, ' ');
  header.back() = '\n';
  stream << kMagic << char{1} << char{0};
  llvm::support::endian::write<uint16_t>(stream, header.size(),
                                         llvm::endianness::little);
  stream << header;
  stream.write(array.getBytes().data(), array.getBytes().size());
}
