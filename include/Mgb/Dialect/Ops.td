//===- Ops.td - All of mgb's ops ---------------------------*- tablegen -*-===//

#ifndef MGB_DIALECT_OPS_TD
#define MGB_DIALECT_OPS_TD

include "Mgb/Dialect/ComputeOps.td"
include "Mgb/Dialect/ExternalOps.td"
include "Mgb/Dialect/GpuSchedule.td"
include "Mgb/Dialect/IndexOps.td"
include "Mgb/Dialect/Schedule.td"
include "Mgb/Dialect/StructuralOps.td"
include "Mgb/Dialect/Target.td"

#endif // MGB_DIALECT_OPS_TD
