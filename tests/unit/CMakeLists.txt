pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(sketch STATIC conversations.c imported.c random.c replay.c sketch.c)
target_link_libraries(sketch PUBLIC emit replay report import PkgConfig::CMOCKA)
# cmocka passes each test a state that these do not need.
target_compile_options(sketch PUBLIC -Wno-unused-parameter -Wno-missing-field-initializers)

foreach(program odd_names random_trace)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE sketch)
endforeach()

add_custom_target(unit-tests)
file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE sketch)
  add_dependencies(unit-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endforeach()
target_compile_definitions(test_golden PRIVATE GOLDEN_DIR="${PROJECT_SOURCE_DIR}/tests/golden")
