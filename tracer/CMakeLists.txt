pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf zlib)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone)
find_library(LIBIBERTY iberty REQUIRED)

# import/ is a library of its own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS record/*.c capture/*.c cost/*.c)
add_library(tracer STATIC recorder.c tracer.c ${sources})
target_link_libraries(tracer PUBLIC core PRIVATE bpf_programs PkgConfig::LIBDW PkgConfig::SECCOMP
                      PkgConfig::CAPSTONE ${LIBIBERTY} Threads::Threads)
if(WLSYNTH_STATIC)
  # libdw's own dependencies, for compressed debug files.
  target_link_libraries(tracer PRIVATE ${LIBDW_STATIC_LIBRARIES})
endif()
