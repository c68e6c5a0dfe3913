# Static, so that a bare guest can run it. The sanitizers rule that out, and would add wake-ups.
add_executable(known actors.c known.c machines.c odd_waits.c)
target_compile_options(known PRIVATE -fno-sanitize=all)
target_link_options(known PRIVATE -static -fno-sanitize=all)
target_link_libraries(known PRIVATE Threads::Threads)

add_executable(calls calls.c)
target_compile_options(calls PRIVATE -g -fno-sanitize=all)
target_link_options(calls PRIVATE -static -fno-sanitize=all)
target_link_libraries(calls PRIVATE Threads::Threads)

add_executable(messages messages.c)
target_compile_options(messages PRIVATE -fno-sanitize=all)
target_link_options(messages PRIVATE -static -fno-sanitize=all)
target_link_libraries(messages PRIVATE Threads::Threads)

add_executable(limited limited.c)
target_compile_options(limited PRIVATE -fno-sanitize=all)
target_link_options(limited PRIVATE -static -fno-sanitize=all)
target_link_libraries(limited PRIVATE Threads::Threads)

add_bpf_skeleton(scheduler)
add_executable(scheduler scheduler.c scheduler.skel.h)
target_include_directories(scheduler SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scheduler PRIVATE bpf_programs)

add_executable(contend contend.c)
target_compile_options(contend PRIVATE -O2 -fno-sanitize=all)
target_link_options(contend PRIVATE -fno-sanitize=all)
target_link_libraries(contend PRIVATE Threads::Threads)

add_executable(stall stall.c)

add_executable(handoffs handoffs.c)
target_link_libraries(handoffs PRIVATE core)

add_library(refuse_hook MODULE refuse_hook.c)
target_link_libraries(refuse_hook PRIVATE bpf_programs ${CMAKE_DL_LIBS})

add_executable(slices slices.c)
target_link_libraries(slices PRIVATE core)

add_executable(taxed taxed.c)
target_link_libraries(taxed PRIVATE bpf_programs)

enable_language(CXX)
add_subdirectory(memory)
add_subdirectory(stacks)
