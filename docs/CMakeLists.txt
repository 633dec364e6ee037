find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

mgb_tablegen(../include/Mgb/Dialect/Ops.td tablegen.md
  -gen-dialect-doc -dialect=mgb)
add_custom_command(OUTPUT dialect.md
  COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/scripts/dialect_doc.py
          tablegen.md dialect.md
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/tablegen.md
          ${PROJECT_SOURCE_DIR}/scripts/dialect_doc.py
  VERBATIM)

# Every build makes a reference, which a test compares with the committed one.
add_custom_target(MgbReference ALL
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/dialect.md)
add_custom_target(mgb-docs
  COMMAND ${CMAKE_COMMAND} -E copy dialect.md ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Updating docs/dialect.md"
  VERBATIM)
add_dependencies(mgb-docs MgbReference)
