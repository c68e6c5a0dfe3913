# The fixed part of `emit --dialect c`. wlsynth holds it as text; it is compiled only for tests.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(WLSYNTH_TESTS)
  add_library(reproducer OBJECT ${sources})
  target_compile_options(reproducer PRIVATE -fno-sanitize=all)
endif()
add_custom_command(
  OUTPUT text.c
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=text.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake workload.h runtime.h ${sources}
  COMMENT "Embedding the reproducer's runtime"
  VERBATIM)
add_library(reproducer_text STATIC ${CMAKE_CURRENT_BINARY_DIR}/text.c)
