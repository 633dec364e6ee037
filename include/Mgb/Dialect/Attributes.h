//===- Attributes.h - Targets and schedules ---------------------*- C++ -*-===//

#ifndef MGB_DIALECT_ATTRIBUTES_H
#define MGB_DIALECT_ATTRIBUTES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/OpImplementation.h"

#include "Mgb/Dialect/GpuScheduleKind.h.inc"
#include "Mgb/Dialect/ScheduleKind.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Mgb/Dialect/Attributes.h.inc"

#endif // MGB_DIALECT_ATTRIBUTES_H
