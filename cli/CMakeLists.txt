add_executable(wlsynth main.c options.c terminal.c)
target_link_libraries(wlsynth PRIVATE core)
set_target_properties(wlsynth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
