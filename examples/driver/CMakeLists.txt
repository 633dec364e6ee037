# A driver plug-in needs only mgb's headers, and links to nothing of mgb's.

add_library(MgbSimulator SHARED Compiler.cpp Driver.cpp Maths.cpp Threads.cpp)
target_compile_features(MgbSimulator PRIVATE cxx_std_20)
target_include_directories(MgbSimulator PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(MgbSimulator PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(MgbSimulator PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
