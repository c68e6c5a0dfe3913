add_subdirectory(bench)
add_subdirectory(programs)
add_subdirectory(unit)

function(add_script_test name label script)
  add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 RUN_SERIAL ON
                       TIMEOUT 1200)
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS live/*_*.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_script_test(${name} live ${script})
endforeach()
add_script_test(vm vm ${CMAKE_CURRENT_SOURCE_DIR}/vm/run)
