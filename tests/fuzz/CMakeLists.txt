# Every fuzz_NAME.c is a target; the other sources here are shared by them.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM shared ${targets})
add_library(fuzzing STATIC ${shared})
target_link_libraries(fuzzing PUBLIC core model emit report import)

foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzing)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
