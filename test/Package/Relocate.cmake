# Installs mgb, moves it, and builds and runs outside projects against it.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix "${WORK_DIR}/moved prefix")
file(REMOVE_RECURSE ${WORK_DIR})
run(${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${WORK_DIR}/installed
    OUTPUT_QUIET)
file(RENAME ${WORK_DIR}/installed ${prefix})

file(GLOB_RECURSE texts ${prefix}/*.cmake ${prefix}/*.h ${prefix}/*.inc)
foreach(path IN LISTS texts)
  file(READ ${path} text)
  foreach(folder IN ITEMS ${SOURCE_DIR} ${BUILD_DIR})
    string(FIND "${text}" "${folder}/" position)
    if(position GREATER_EQUAL 0)
      message(FATAL_ERROR "${path} names ${folder}")
    endif()
  endforeach()
  if(path MATCHES "MgbTargets" AND text MATCHES "[\";:](/[^\";]+)")
    message(FATAL_ERROR "${path} holds the absolute path ${CMAKE_MATCH_1}")
  endif()
endforeach()

file(GLOB binaries ${prefix}/bin/* ${prefix}/lib*/*.so)
execute_process(COMMAND ${READELF} --dynamic ${binaries}
  OUTPUT_VARIABLE sections COMMAND_ERROR_IS_FATAL ANY)
if(sections MATCHES "path: \\[([^\n]*:)?(/[^\n:]*)")
  message(FATAL_ERROR "An RPATH holds the absolute path ${CMAKE_MATCH_2}")
endif()

foreach(project IN ITEMS
    examples/compiler test/Package/Inputs/targets test/Package/Inputs/c-api)
  set(build ${WORK_DIR}/${project})
  run(${CMAKE_COMMAND} -S ${SOURCE_DIR}/${project} -B ${build}
      -G ${GENERATOR} --no-warn-unused-cli
      -DCMAKE_C_COMPILER=${C_COMPILER}
      -DCMAKE_CXX_COMPILER=${CXX_COMPILER}
      -DCMAKE_PREFIX_PATH=${prefix}
      -DMLIR_DIR=${MLIR_DIR})
  run(${CMAKE_COMMAND} --build ${build})
  run(${CMAKE_CTEST_COMMAND} --test-dir ${build}
      --output-on-failure --no-tests=error)
endforeach()
file(REMOVE_RECURSE ${WORK_DIR})
