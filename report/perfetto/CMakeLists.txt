pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC_C NAMES protoc-c protoc NAMES_PER_DIR REQUIRED)

add_custom_command(
  OUTPUT trace.pb-c.c trace.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=. trace.proto
  DEPENDS trace.proto
  VERBATIM)
add_library(perfetto_messages STATIC ${CMAKE_CURRENT_BINARY_DIR}/trace.pb-c.c)
target_link_libraries(perfetto_messages PUBLIC PkgConfig::PROTOBUF_C)
# As a system header, the generated one is spared the compiler's and clang-tidy's checks.
target_include_directories(perfetto_messages SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})

target_link_libraries(report PRIVATE perfetto_messages)
