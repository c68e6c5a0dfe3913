# Static, so that a bare guest can run it. The sanitizers rule that out, and would add wake-ups.
add_executable(known actors.c known.c)
target_compile_options(known PRIVATE -fno-sanitize=all)
target_link_options(known PRIVATE -static -fno-sanitize=all)
target_link_libraries(known PRIVATE Threads::Threads)

add_executable(calls calls.c)
target_compile_options(calls PRIVATE -g -fno-sanitize=all)
target_link_options(calls PRIVATE -static -fno-sanitize=all)
target_link_libraries(calls PRIVATE Threads::Threads)

add_executable(slices slices.c)
target_link_libraries(slices PRIVATE core)

add_executable(taxed taxed.c)
target_link_libraries(taxed PRIVATE bpf_programs)

enable_language(CXX)
add_subdirectory(memory)
add_subdirectory(stacks)
