//===- Digest.cpp - Cache keys and checksums ------------------------------===//

#include "Digest.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/TargetParser/Host.h"

#include <link.h>

using namespace mlir;
using namespace mlir::mgb;

Digest mgb::digestOf(ArrayRef<StringRef> parts) {
  llvm::BLAKE3 hasher;
  for (StringRef part : parts) {
    hasher.update(std::to_string(part.size()) + ':');
    hasher.update(part);
  }
  return llvm::toHex(hasher.final<kDigestLength / 2>(), /*LowerCase=*/true);
}

static StringRef getBytes(const dl_phdr_info &binary,
                          const ElfW(Phdr) & segment) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives integers.
  return {reinterpret_cast<const char *>(binary.dlpi_addr + segment.p_vaddr),
          segment.p_memsz};
}

/// Collects the notes of a binary that holds part of the compiler. The linker's
/// build ID is among them.
static int collectNotes(dl_phdr_info *binary, size_t, void *notes) {
  const char *landmarks[] = {
      reinterpret_cast<const char *>(collectNotes),
      reinterpret_cast<const char *>(registerMLIRContextCLOptions),
      reinterpret_cast<const char *>(llvm::sys::getProcessTriple)};
  ArrayRef segments(binary->dlpi_phdr, binary->dlpi_phnum);
  auto holdsLandmark = [&](const ElfW(Phdr) & segment) {
    StringRef bytes = getBytes(*binary, segment);
    return llvm::any_of(landmarks, [&](const char *landmark) {
      return bytes.begin() <= landmark && landmark < bytes.end();
    });
  };
  if (llvm::none_of(segments, holdsLandmark))
    return 0;
  for (const auto &segment : segments)
    if (segment.p_type == PT_NOTE)
      static_cast<SmallVector<StringRef> *>(notes)->push_back(
          getBytes(*binary, segment));
  return 0;
}

const Digest &mgb::getBuildDigest() {
  static const Digest digest = [] {
    SmallVector<StringRef> parts = {LLVM_VERSION_STRING};
    dl_iterate_phdr(collectNotes, &parts);
    llvm::sort(parts);
    return digestOf(parts);
  }();
  return digest;
}
