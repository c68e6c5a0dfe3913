add_folder_library(report)
target_link_libraries(report PUBLIC model)
add_subdirectory(html)
add_protobuf_messages(report perfetto/trace.proto)
