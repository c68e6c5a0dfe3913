add_executable(wlsynth bench.c compare.c emit.c import.c main.c options.c output.c overhead.c
               record.c report.c signals.c terminal.c trace.c trace_file.c
               verdict.c verify.c)
target_link_libraries(wlsynth PRIVATE tracer import emit core)
set_target_properties(wlsynth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
