add_executable(thumbnailer thumbnailer.c)
target_link_libraries(thumbnailer PRIVATE Threads::Threads m)

# Their scripts compile these themselves; here they get the project's warnings and linters.
add_library(example_sources OBJECT bursts.c lock_holder.c)
