pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp)

add_library(tracer STATIC attach.c capture.c cgroup.c child.c classify.c descriptions.c
            diagnose.c elf_file.c probes.c procfs.c
            recorder.c rings.c splicer.c syscall_names.c syscalls.c tallies.c target.c tracer.c
            windows.c
            cost/bench.c cost/empty.c cost/overhead.c cost/programs.c cost/sampler.c cost/worker.c)
target_link_libraries(tracer PRIVATE bpf_programs PkgConfig::LIBELF PkgConfig::SECCOMP Threads::Threads PUBLIC core)

add_subdirectory(memory)
add_subdirectory(stacks)
