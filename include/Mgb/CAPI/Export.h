//===- Export.h - C API that compiles ahead of time ---------------*- C -*-===//
//
// See docs/export.md.
//
//===----------------------------------------------------------------------===//

#ifndef MGB_CAPI_EXPORT_H
#define MGB_CAPI_EXPORT_H

#include "Mgb/CAPI/Jit.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum MgbExportFormat {
  MGB_EXPORT_OBJECT = 0,
  MGB_EXPORT_HEADER = 1,
} MgbExportFormat;

/// All zeros are the defaults.
typedef struct MgbExportOptions {
  /// As `mgb-translate`'s `--target` and `--host`.
  const char *target;
  const char *host;
  /// As in `MgbCompileOptions`.
  const char *toolkit;
} MgbExportOptions;

/// Calls `receive` once, with the bytes of a file for the public functions of
/// `source`. Null `options` are the defaults.
MGB_EXPORT MgbCode mgbExport(const char *source, size_t sourceBytes,
                             const MgbExportOptions *options,
                             MgbExportFormat format, MgbTextCallback receive,
                             void *user, MgbStatus *status);

#ifdef __cplusplus
}
#endif

#endif // MGB_CAPI_EXPORT_H
