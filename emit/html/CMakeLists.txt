target_sources(emit PRIVATE html.c)
