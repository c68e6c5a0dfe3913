# The fixed part of `emit --dialect c`. wlsynth holds it as text; it is compiled only for tests.
if(WLSYNTH_TESTS)
  add_library(reproducer OBJECT check.c)
  target_compile_options(reproducer PRIVATE -fno-sanitize=all)
endif()
file(GLOB parts CONFIGURE_DEPENDS *.h)
add_custom_command(
  OUTPUT text.c
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=text.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${parts}
  COMMENT "Embedding the reproducer's runtime"
  VERBATIM)
add_library(reproducer_text STATIC ${CMAKE_CURRENT_BINARY_DIR}/text.c)
