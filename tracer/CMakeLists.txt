add_library(tracer STATIC attach.c cgroup.c child.c classify.c diagnose.c probes.c recorder.c rings.c
            target.c tracer.c)
target_link_libraries(tracer PRIVATE bpf_programs PUBLIC core)
