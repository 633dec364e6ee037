//===- IndexQuotients.h - Divisions of bounded indices ----------*- C++ -*-===//

#ifndef MGB_LIB_ANALYSIS_INDEXQUOTIENTS_H
#define MGB_LIB_ANALYSIS_INDEXQUOTIENTS_H

#include "mlir/IR/AffineExpr.h"

namespace mlir::mgb {

/// Simplifies the divisions in `expr`, given that each dimension is below its
/// entry in `extents`.
AffineExpr simplifyQuotients(AffineExpr expr, ArrayRef<AffineExpr> extents);

} // namespace mlir::mgb

#endif // MGB_LIB_ANALYSIS_INDEXQUOTIENTS_H
