// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/sketch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/trace_writer.h"
#include "emit/rtapp/caveats.h"

uint32_t sketch_thread(struct sketch *sketch, const char *name)
{
	uint32_t id = sketch->threads.len;
	struct thread *thread = vec_push(&sketch->threads, { .id = id,
							     .tid = 4100 + id,
							     .tgid = 4100,
							     .parent = NONE,
							     .sched.util_max = CAPACITY_FULL });

	snprintf(thread->name, sizeof(thread->name), "%s", name);
	return id;
}

struct slice *sketch_run(struct sketch *sketch, uint32_t thread, double at, double work,
			 enum cause cause)
{
	return vec_push(&sketch->slices, { .ready_ns = US(at),
					   .start_ns = US(at),
					   .end_ns = US(at) + US(work),
					   .clock_ns = US(work),
					   .thread = thread,
					   .waker = NONE,
					   .cpu = thread % 64,
					   .cause = cause,
					   .ending = END_SLEEP });
}

struct slice *sketch_tick(struct sketch *sketch, uint32_t thread, double at, double work)
{
	struct slice *slice = sketch_run(sketch, thread, at, work, CAUSE_TIMER);

	slice->wait = WAIT_DEADLINE;
	return slice;
}

struct slice *sketch_wake(struct sketch *sketch, uint32_t waker, uint32_t thread, double at,
			  double work)
{
	struct slice *slice = sketch_run(sketch, thread, at, work, CAUSE_PEER);

	slice->waker = waker;
	slice->via = VIA_FUTEX;
	return slice;
}

double sketch_random(struct sketch *sketch)
{
	sketch->seed = sketch->seed * 1664525 + 1013904223;
	return ((sketch->seed >> 8) + 0.5) / (1 << 24);
}

static int compare_ends(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->end_ns, b->end_ns) ?: COMPARE(a->thread, b->thread);
}

int sketch_write(struct sketch *sketch, double duration)
{
	struct machine machine = { .source = "sketch",
				   .kernel = "6.1",
				   .arch = "none",
				   .cpu_model = "none",
				   .online_cpus = 64 };
	int fd = memfd_create("trace", 0);
	struct trace_writer *writer = trace_writer_new(dup(fd), "sketch", &machine);

	vec_each(thread, &sketch->threads)
		trace_write_thread(writer, thread);
	vec_sort(&sketch->slices, compare_ends);
	vec_each(slice, &sketch->slices)
		trace_write_slice(writer, slice);
	assert_ok(trace_writer_finish(writer, US(duration)));
	trace_writer_free(writer);
	vec_free(&sketch->threads);
	vec_free(&sketch->slices);
	return fd;
}

void sketch_load(struct sketch *sketch, double duration, struct workload *workload)
{
	*workload = (struct workload){ 0 };
	assert_ok(trace_open_fd(&workload->trace, sketch_write(sketch, duration), "sketch"));
	assert_ok(workload_analyse(workload, WHOLE_TRACE, NULL));
}

static void keep_note(void *context, enum notice_kind kind, const char *message)
{
	struct replay *replay = context;
	size_t used = strlen(replay->notes);

	if (kind != NOTICE_PROGRESS)
		snprintf(replay->notes + used, sizeof(replay->notes) - used, "%s\n", message);
}

void replay_emit(struct replay *replay, struct workload *workload)
{
	struct file_settings *settings = &replay->options.settings;

	size_t size;
	FILE *out;

	settings->duration_s =
		settings->duration_s ?: whole_seconds(span_length(workload->summary.span));
	settings->calibration.ns_per_loop = 16;
	assert_ok(plan_init(&replay->plan, workload, &replay->options));

	finish_plan(&replay->plan, &replay->script, &(struct notifier){ keep_note, replay });
	out = open_memstream(&replay->text, &size);
	write_rtapp_file(out, &replay->script, &workload->grouping, settings);
	fclose(out);
	replay->file = json_tokener_parse(replay->text);
	assert_non_null(replay->file);
}

void replay_deinit(struct replay *replay)
{
	json_object_put(replay->file);
	free(replay->text);
	script_deinit(&replay->script);
	plan_deinit(&replay->plan);
	vec_free(&replay->options.thread_counts);
}

json_object *replay_task(const struct replay *replay, const char *name)
{
	json_object *task =
		json_object_object_get(json_object_object_get(replay->file, "tasks"), name);

	if (!task)
		fail_msg("no task %s in %.2000s", name, replay->text);
	return task;
}

static void add_events(json_object *phase, const char *event, time_vec *values)
{
	json_object_object_foreach(phase, key, value) {
		if (strncmp(key, event, strlen(event)) == 0)
			vec_push(values, json_object_get_int(json_object_object_get(value, "period")
								     ?: value));
	}
}

void replay_events(const struct replay *replay, const char *task, const char *event,
		   time_vec *values)
{
	json_object_object_foreach(json_object_object_get(replay_task(replay, task), "phases"),
				   name, phase) {
		(void)name;
		for (int i = 0;
		     i < MAX(json_object_get_int(json_object_object_get(phase, "loop")), 1); i++)
			add_events(phase, event, values);
	}
}
