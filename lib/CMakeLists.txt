# Each folder uses only those above it.
add_subdirectory(Runtime)
add_subdirectory(Dialect)
add_subdirectory(Analysis)
add_subdirectory(Transforms)
add_subdirectory(Codegen)
add_subdirectory(Conversion)
add_subdirectory(Pipelines)
add_subdirectory(Plugin)
