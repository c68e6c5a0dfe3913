add_executable(wlsynth advice.c advise.c apply.c compare.c emit.c import.c provenance_warnings.c main.c options.c
               output.c report.c run.c run_settings.c run_verdict.c
               signals.c target.c terminal.c
               trace_file.c verdict.c)
if(WLSYNTH_BPF)
  target_sources(wlsynth PRIVATE bench.c original.c overhead.c record.c trace.c trial.c verify.c)
  target_link_libraries(wlsynth PRIVATE tracer)
else()
  target_sources(wlsynth PRIVATE untraced.c)
endif()
target_link_libraries(wlsynth PRIVATE import emit replay report)
if(WLSYNTH_STATIC)
  target_link_options(wlsynth PRIVATE -static)
endif()
set_target_properties(wlsynth PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
