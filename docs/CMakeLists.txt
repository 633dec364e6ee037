find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

# mgb_generate_page(<page> <script> <input>...). An input is a file or a tool.
function(mgb_generate_page page script)
  set(script ${PROJECT_SOURCE_DIR}/scripts/${script})
  add_custom_command(OUTPUT ${page}
    COMMAND Python::Interpreter ${script} ${ARGN} ${page}
    DEPENDS ${script} ${ARGN}
    VERBATIM)
endfunction()

mgb_tablegen(../include/Mgb/Dialect/Ops.td Ops.md -gen-dialect-doc -dialect=mgb)
mgb_generate_page(dialect.md dialect_doc.py ${CMAKE_CURRENT_BINARY_DIR}/Ops.md)

foreach(group IN ITEMS Transforms Codegen Conversion)
  mgb_tablegen(../include/Mgb/${group}/Passes.td ${group}.md -gen-pass-doc)
  list(APPEND groups ${CMAKE_CURRENT_BINARY_DIR}/${group}.md)
endforeach()
mgb_generate_page(passes.md pass_doc.py $<TARGET_FILE:mgb-opt> ${groups})

# Every build makes the pages, which a test compares with the committed ones.
set(pages
  ${CMAKE_CURRENT_BINARY_DIR}/dialect.md ${CMAKE_CURRENT_BINARY_DIR}/passes.md)
add_custom_target(MgbReference ALL DEPENDS ${pages})
add_custom_target(mgb-docs
  COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Updating docs/dialect.md and docs/passes.md"
  VERBATIM)
add_dependencies(mgb-docs MgbReference)
