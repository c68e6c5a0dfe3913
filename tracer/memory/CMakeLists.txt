target_sources(tracer PRIVATE memory.c)
