pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf zlib)
find_library(LIBIBERTY iberty REQUIRED)

add_library(stacks OBJECT backtracer.c binaries.c catalog.c cfi.c debug_files.c demangle.c
            mapping_events.c mappings.c stacks.c symbols.c worker.c)
target_link_libraries(stacks PRIVATE bpf_programs PkgConfig::LIBDW ${LIBIBERTY} core)
if(WLSYNTH_STATIC)
  # libdw's own dependencies, for compressed debug files.
  target_link_libraries(stacks PRIVATE ${LIBDW_STATIC_LIBRARIES})
endif()
target_sources(tracer PRIVATE $<TARGET_OBJECTS:stacks>)
target_link_libraries(tracer PRIVATE stacks)
