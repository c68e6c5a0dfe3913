target_sources(tracer PRIVATE stacks.c)
