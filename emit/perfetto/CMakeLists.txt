target_sources(emit PRIVATE packets.c perfetto.c)
