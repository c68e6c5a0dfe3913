add_library(tracer STATIC attach.c cgroup.c child.c classify.c diagnose.c probes.c recorder.c rings.c
            target.c tracer.c
            cost/bench.c cost/empty.c cost/overhead.c cost/programs.c cost/sampler.c cost/worker.c)
target_link_libraries(tracer PRIVATE bpf_programs Threads::Threads PUBLIC core)
