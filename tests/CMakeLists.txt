add_subdirectory(bench)
add_subdirectory(html)
add_subdirectory(programs)
add_subdirectory(unit)

# Never built: it tells clang-tidy how the fuzz targets are compiled.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_sources PRIVATE emit report import)

# These neither trace nor time anything, so they may share the machine.
set(untimed corpus_golden emit_dialects import_odd import_stall install_manual install_package
            install_without_bpf lint_includes read_damage read_refusals report_html report_perfetto)

foreach(label live vm)
  file(GLOB scripts CONFIGURE_DEPENDS ${label}/*_*.sh)
  foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 1200)
    if(NOT name IN_LIST untimed)
      set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
    endif()
  endforeach()
endforeach()
