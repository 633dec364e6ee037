mgb_tablegen(Dialect/Dialect.td Dialect/Dialect.h.inc -gen-dialect-decls)
mgb_tablegen(Dialect/Dialect.td Dialect/Dialect.cpp.inc -gen-dialect-defs)
mgb_tablegen(Dialect/Modes.td Dialect/Modes.h.inc -gen-enum-decls)
mgb_tablegen(Dialect/Modes.td Dialect/Modes.cpp.inc -gen-enum-defs)
foreach(name IN ITEMS Schedule GpuSchedule)
  mgb_tablegen(Dialect/${name}.td Dialect/${name}Kind.h.inc -gen-enum-decls)
  mgb_tablegen(Dialect/${name}.td Dialect/${name}Kind.cpp.inc -gen-enum-defs)
endforeach()
mgb_tablegen(Dialect/Ops.td Dialect/Attributes.h.inc
  -gen-attrdef-decls -attrdefs-dialect=mgb)
mgb_tablegen(Dialect/Ops.td Dialect/Attributes.cpp.inc
  -gen-attrdef-defs -attrdefs-dialect=mgb)
mgb_tablegen(Dialect/Operator.td Dialect/Operator.h.inc -gen-op-interface-decls)
mgb_tablegen(Dialect/Operator.td Dialect/Operator.cpp.inc -gen-op-interface-defs)
mgb_tablegen(Dialect/Ops.td Dialect/Ops.h.inc -gen-op-decls)
mgb_tablegen(Dialect/Ops.td Dialect/Ops.cpp.inc -gen-op-defs)

foreach(group IN ITEMS Transforms Codegen Conversion)
  mgb_tablegen(${group}/Passes.td ${group}/Passes.h.inc
    -gen-pass-decls -name Mgb${group})
  mgb_tablegen(${group}/Passes.td ${group}/Passes.capi.h.inc
    -gen-pass-capi-header -prefix Mgb${group})
  mgb_tablegen(${group}/Passes.td ${group}/Passes.capi.cpp.inc
    -gen-pass-capi-impl -prefix Mgb${group})
endforeach()

get_directory_property(generated MGB_GENERATED)
add_custom_target(MgbGenerated DEPENDS ${generated})
