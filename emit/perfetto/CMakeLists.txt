target_sources(emit PRIVATE perfetto.c)
