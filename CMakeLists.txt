cmake_minimum_required(VERSION 3.25)
project(Mgb VERSION 0.1.0 LANGUAGES C CXX)

option(MGB_BUILD_TESTS "Build mgb's tests" ${PROJECT_IS_TOP_LEVEL})
option(MGB_BUILD_PYTHON "Build the Python package" OFF)

include(GNUInstallDirs)
include(cmake/Upstream.cmake)
include(cmake/Package.cmake)
include(cmake/AddMgb.cmake)

add_subdirectory(include/Mgb)
add_subdirectory(lib)
add_subdirectory(mgb-lsp-server)
add_subdirectory(mgb-opt)
add_subdirectory(mgb-run)
add_subdirectory(mgb-translate)

if(MGB_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(MGB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(docs)
  add_subdirectory(examples/driver)
  add_subdirectory(test)
  add_subdirectory(benchmarks/cpp)
endif()
