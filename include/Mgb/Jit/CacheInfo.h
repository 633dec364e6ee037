//===- CacheInfo.h - The JIT's counters ---------------------------*- C -*-===//

#ifndef MGB_JIT_CACHEINFO_H
#define MGB_JIT_CACHEINFO_H

#include <stdint.h>

/// What the caches have done in this process.
typedef struct MgbCacheInfo {
  uint64_t compiles;
  uint64_t memoryHits;
  uint64_t diskHits;
  uint64_t evictions;
  /// What the memory cache holds now.
  uint64_t expressions;
  uint64_t executables;
  uint64_t bytes;
} MgbCacheInfo;

#endif // MGB_JIT_CACHEINFO_H
