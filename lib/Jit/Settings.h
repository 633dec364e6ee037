//===- Settings.h - What the environment asks of the JIT --------*- C++ -*-===//
//
// Each is read when it is used, so a program may change it between compiles.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_LIB_JIT_SETTINGS_H
#define MGB_LIB_JIT_SETTINGS_H

#include <cstdint>
#include <optional>
#include <string>

namespace mlir::mgb::settings {

/// `MGB_JIT_BACKEND`, or empty.
std::string getBackend();

/// Where intermediate files go, if `MGB_JIT_KEEP_INTERM` asks for them.
std::optional<std::string> getWorkFolder();

/// Where the disk cache is, unless it is off.
std::optional<std::string> getCacheFolder();

uint64_t getDiskCacheBytes();
uint64_t getMemoryCacheBytes();

} // namespace mlir::mgb::settings

#endif // MGB_LIB_JIT_SETTINGS_H
