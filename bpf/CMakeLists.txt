find_program(CLANG NAMES clang REQUIRED)
find_program(BPFTOOL NAMES bpftool PATHS /usr/sbin /sbin REQUIRED)
pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf>=1.0)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(arch arm64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$")
  set(arch x86)
else()
  message(FATAL_ERROR "wlsynth traces on x86-64 and arm64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# For the BPF target, clang does not search the directory that holds <asm/types.h>.
set(system ${CMAKE_SYSROOT}/usr/include)
set(flags -target bpf -mcpu=v3 -O2 -g -Wall -D__TARGET_ARCH_${arch} -I${PROJECT_SOURCE_DIR}
          --sysroot=${CMAKE_SYSROOT}/ -idirafter ${system}/${CMAKE_LIBRARY_ARCHITECTURE} ${LIBBPF_CFLAGS}
          -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.)
if(WLSYNTH_WERROR)
  list(APPEND flags -Werror)
endif()
file(GLOB headers CONFIGURE_DEPENDS *.h)

set_property(GLOBAL PROPERTY BPF_FLAGS ${flags})

# Makes OBJECT.skel.h from OBJECT.bpf.c in the calling folder. Further arguments are its headers.
function(add_bpf_skeleton object)
  get_property(flags GLOBAL PROPERTY BPF_FLAGS)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${object}.bpf.c)
  # Linking drops the DWARF and keeps the BTF.
  add_custom_command(
    OUTPUT ${object}.skel.h
    COMMAND ${CLANG} ${flags} -c ${source} -o ${object}.debug.o
    COMMAND ${BPFTOOL} gen object ${object}.bpf.o ${object}.debug.o
    COMMAND ${BPFTOOL} gen skeleton ${object}.bpf.o name ${object}_bpf > ${object}.skel.h
    DEPENDS ${source} ${ARGN}
    BYPRODUCTS ${object}.debug.o ${object}.bpf.o)
endfunction()

foreach(object tracepoint kprobe empty)
  add_bpf_skeleton(${object} ${headers})
endforeach()
add_custom_target(bpf_skeletons DEPENDS tracepoint.skel.h kprobe.skel.h empty.skel.h)

# These sources are not in compile_commands.json, so scripts/lint checks them through this target.
add_custom_target(tidy-bpf COMMAND clang-tidy --quiet tracepoint.bpf.c kprobe.bpf.c empty.bpf.c
                  ../tests/programs/scheduler.bpf.c -- ${flags}
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(bpf_programs INTERFACE)
add_dependencies(bpf_programs bpf_skeletons)
target_include_directories(bpf_programs SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bpf_programs INTERFACE PkgConfig::LIBBPF)
