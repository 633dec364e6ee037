# Each folder uses only those above it.
add_subdirectory(Runtime)
add_subdirectory(Dialect)
add_subdirectory(Codegen)
add_subdirectory(Pipelines)
add_subdirectory(Plugin)
