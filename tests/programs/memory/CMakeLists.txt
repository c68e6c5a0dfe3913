# The sanitizers would bring their own allocator, and the compiler must leave every call in.
function(add_allocating_program name)
  add_executable(${name} allocs.c)
  target_compile_options(${name} PRIVATE -O2 -fomit-frame-pointer -fno-builtin -fno-sanitize=all
                         -fno-optimize-sibling-calls)
  target_link_options(${name} PRIVATE -fno-sanitize=all ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

add_allocating_program(allocs)
add_allocating_program(allocs_static -static)
add_allocating_program(allocs_stripped -static -s)

add_executable(throws throws.cpp)
set_target_properties(throws PROPERTIES COMPILE_OPTIONS "-O2" LINK_OPTIONS "")
