pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)

target_sources(tracer PRIVATE allocator.c blocks.c command.c heap.c memory.c processes.c
               slabs.c tracefs.c uprobes.c)
target_link_libraries(tracer PRIVATE PkgConfig::LIBELF)
