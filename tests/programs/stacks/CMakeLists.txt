# The frames must be the same in every kind of build, so the project's options are set aside.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
add_compile_options(-Wall -Wextra -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls)
add_link_options(-Wl,--build-id)

add_executable(sites sites.c)
set_target_properties(sites PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_options(sites PRIVATE -pie)
target_link_libraries(sites PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_executable(sites_fixed sites.c)
target_compile_options(sites_fixed PRIVATE -fno-pie -fno-asynchronous-unwind-tables
                       -fno-unwind-tables)
target_link_options(sites_fixed PRIVATE -no-pie)
target_link_libraries(sites_fixed PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

foreach(name red tan)
  add_library(${name} MODULE plugin.c)
  target_compile_definitions(${name} PRIVATE WORK=${name}_work)
endforeach()

add_executable(mangled mangled.cpp)
