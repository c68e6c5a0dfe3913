target_sources(tracer PRIVATE allocator.c blocks.c command.c heap.c memory.c processes.c slabs.c
               tracefs.c uprobes.c)
