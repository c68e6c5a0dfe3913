add_executable(thumbnailer thumbnailer.c)
target_link_libraries(thumbnailer PRIVATE Threads::Threads m)
