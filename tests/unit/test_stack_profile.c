// SPDX-License-Identifier: GPL-2.0-or-later
/* System calls, stacks and memory, from the file to the reports. */
#include <sys/mman.h>
#include <unistd.h>

#include "core/format/trace_writer.h"
#include "core/json.h"
#include "report/report.h"
#include "tests/unit/sketch.h"

#define KEY(kind_, ...) ((struct tally_key){ .kind = TALLY_##kind_, __VA_ARGS__ })
#define LIBC "/usr/lib/libc.so.6"
#define EVERYTHING (CAPTURE_SYSCALLS | CAPTURE_STACKS | CAPTURE_MEMORY)

enum {
	FEEDER,
	WORKER,
	OTHER_WORKER
};

/* The value at a JSON pointer, as JSON. */
static const char *at(json_object *root, const char *pointer)
{
	json_object *value;

	return json_pointer_get(root, pointer, &value) == 0 ? json_compact(value) : "absent";
}

#define assert_at(pointer, expected) assert_string_equal(at(report, pointer), expected)

/* Two seconds, in which each worker runs for 100 ms. */
static void sketch_threads(struct sketch *sketch, uint32_t captured)
{
	sketch->captured = captured;
	sketch_thread(sketch, "feeder");
	sketch_thread(sketch, "worker");
	sketch_thread(sketch, "worker");
	for (int job = 0; job < 200; job++) {
		sketch_tick(sketch, FEEDER, job * 10000, 50);
		sketch_wake(sketch, FEEDER, WORKER + job % 2, job * 10000 + 40, 1000);
	}
}

static void sketch_server(struct sketch *sketch)
{
	uint32_t take = sketch_stack(sketch, "libc.so.6|pthread_cond_wait",
				     "/bin/app|take_job|queue.c", "/bin/app|work|main.c", LIBC);
	uint32_t put = sketch_stack(sketch, LIBC, "/bin/app|put_job|queue.c", "/bin/app|feed");
	uint32_t retry = sketch_stack(sketch, LIBC, "/bin/app|put_job|queue.c", "/bin/app|retry");
	uint32_t nudge = sketch_stack(sketch, LIBC, "/lib/plugin.so");
	uint32_t take_too = sketch_stack(sketch, LIBC, "libc.so.6|pthread_cond_wait",
					 "/bin/app|take_job|queue.c", "/bin/app|work|main.c");
	struct tally_key wakeup = KEY(WAKEUP, .wakee = WORKER, .wakee_stack = take);
	struct tally *tally;

	sketch_threads(sketch, EVERYTHING);
	sketch_tally(sketch, KEY(SYSCALL, .thread = WORKER, .label = "read"), 500, 10);
	sketch_tally(sketch, KEY(SYSCALL, .thread = WORKER, .label = "futex"), 60, 8000);
	sketch_tally(sketch, KEY(SYSCALL, .thread = WORKER, .label = "futex"), 40, 2000)->span =
		(struct span){ NS_PER_S, 2 * NS_PER_S };
	sketch_tally(sketch, KEY(SYSCALL_STACK, .thread = WORKER, .label = "futex", .stack = take),
		     100, 0);
	sketch_tally(sketch, KEY(CPU, .thread = WORKER), 12, 4);
	sketch_tally(sketch, KEY(BLOCK, .thread = WORKER, .stack = take), 100, 900000000);
	sketch_tally(sketch, KEY(BLOCK, .thread = OTHER_WORKER, .stack = take_too), 99, 800000000);

	/* The commonest stack is not in the commonest function. */
	wakeup.via = VIA_FUTEX;
	wakeup.stack = nudge;
	sketch_tally(sketch, wakeup, 40, 0);
	wakeup.stack = put;
	sketch_tally(sketch, wakeup, 31, 0);
	wakeup.stack = retry;
	sketch_tally(sketch, wakeup, 29, 0);

	sketch_tally(sketch, KEY(HEAP, .thread = FEEDER, .stack = put), 10, 0)->alloc_bytes = 1000;
	tally = sketch_tally(sketch, KEY(HEAP, .thread = WORKER, .stack = put), 0, 7);
	tally->free_bytes = 700;
	tally->span = (struct span){ NS_PER_S, 2 * NS_PER_S };
	for (int i = 1; i <= 12; i++) {
		tally = sketch_tally(sketch, KEY(LARGE, .stack = put), 0, 0);
		tally->alloc_bytes = MIN(i, 11) * UINT64_C(100);
		tally->span.from_ns = tally->span.to_ns = NS_PER_MS * 100 * i;
	}
	sketch_tally(sketch, KEY(SLAB, .label = "dentry"), 2, 1)->alloc_bytes = 384;
	sketch_tally(sketch, KEY(SLAB, .thread = WORKER, .label = "dentry"), 1, 0)->alloc_bytes =
		192;
}

static json_object *report_of_file(int fd, struct span span)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };

	assert_ok(trace_open_fd(&workload.trace, fd, "sketch"));
	assert_ok(workload_analyse(&workload, span, NULL));
	return report_json_object(&workload, NULL);
}

static json_object *report_of(struct sketch *sketch, struct span span)
{
	return report_of_file(sketch_write(sketch, SECONDS(2)), span);
}

static void sums_are_exact_and_heaviest_first(void **state)
{
	CLEANUP(json_release) json_object *report = NULL;
	struct sketch sketch = { 0 };

	sketch_server(&sketch);
	report = report_of(&sketch, WHOLE_TRACE);
	assert_at("/syscalls/0/name", "\"futex\"");
	assert_at("/syscalls/0/count", "100");
	assert_at("/syscalls/0/total_ns", "10000");
	assert_at("/syscalls/0/stacks/0/function", "\"take_job\"");
	assert_at("/syscalls/0/stacks/0/frames/1",
		  "{\"function\":\"take_job\",\"file\":\"queue.c\",\"line\":42,"
		  "\"module\":\"/bin/app\",\"offset\":4097}");
	assert_at("/syscalls/1",
		  "{\"thread\":1,\"name\":\"read\",\"count\":500,\"total_ns\":10,\"stacks\":[]}");
	assert_at("/threads/1/user_ns", "75000000");
	assert_at("/threads/1/kernel_ns", "25000000");
	assert_at("/threads/2/user_ns", "100000000");
	assert_at("/blocks/1/total_ns", "800000000");
	assert_at("/wakeups/0/waker_function", "\"plugin.so+0x100b\"");
	assert_at("/edges/0/waker_function", "\"put_job\"");
	assert_at("/edges/0/wakee_function", "\"take_job\"");
	assert_at("/edges/1/waker_function", "\"\"");
	assert_at("/group_edges/0/waker_function", "\"put_job\"");
	assert_at("/memory/stacks/0/frees", "7");
	assert_at("/memory/stacks/0/outstanding_bytes", "300");
	assert_at("/memory/stacks/1", "absent");
	assert_at("/memory/largest/0/bytes", "1100");
	assert_at("/memory/largest/1/bytes", "1100");
	assert_at("/memory/largest/9/bytes", "300");
	assert_at("/memory/largest/10", "absent");
	assert_at("/memory/kernel_caches", "[{\"name\":\"dentry\",\"allocs\":3,\"frees\":1,"
					   "\"alloc_bytes\":576,\"free_bytes\":0}]");
}

static void a_span_takes_its_share(void **state)
{
	CLEANUP(json_release) json_object *report = NULL;
	struct sketch sketch = { 0 };

	sketch_server(&sketch);
	report = report_of(&sketch, (struct span){ 900 * NS_PER_MS, 1200 * NS_PER_MS });
	assert_at("/syscalls/0/count", "14");
	assert_at("/syscalls/0/total_ns", "1200");
	assert_at("/blocks/0/count", "10");
	assert_at("/memory/stacks/0/free_bytes", "140");
	assert_at("/memory/stacks/0/outstanding_bytes", "0");
	assert_at("/memory/largest/0/bytes", "1100");
	assert_at("/memory/largest/1/bytes", "1000");
	assert_at("/memory/largest/2/bytes", "900");
	assert_at("/memory/largest/3", "absent");
}

static void sections_are_present_when_traced(void **state)
{
	static const struct {
		enum capture capture;
		const char *pointer;
	} parts[] = {
		{ CAPTURE_SYSCALLS, "/syscalls" },
		{ CAPTURE_SYSCALLS, "/threads/0/user_ns" },
		{ CAPTURE_STACKS, "/blocks" },
		{ CAPTURE_STACKS, "/wakeups" },
		{ CAPTURE_STACKS, "/edges/0/waker_function" },
		{ CAPTURE_STACKS, "/group_edges/0/wakee_function" },
		{ CAPTURE_MEMORY, "/memory/largest" },
	};

	for (uint32_t captured = 0; captured <= EVERYTHING; captured++) {
		CLEANUP(json_release) json_object *report = NULL;
		struct sketch sketch = { 0 };

		sketch_threads(&sketch, captured);
		report = report_of(&sketch, WHOLE_TRACE);
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			assert_int_equal(strcmp(at(report, parts[i].pointer), "absent") != 0,
					 (captured & parts[i].capture) != 0);
	}
}

static void a_stack_is_named_after_the_program(void **state)
{
	static const struct {
		const char *frames[5], *name;
	} cases[] = {
		{ { "[vdso]", "/lib/ld-linux-x86-64.so.2|_dl_open", "/lib/libcrypto.so.3|seed" },
		  "seed" },
		{ { "/lib/libstdc++.so.6.0.30", "app|wait<main()::$_0>|/usr/include/c++/12/mutex",
		    "app|void std::this_thread::sleep_for<long, std::ratio<1l, 1l> >(int)",
		    "app|std::string Pool::next<int>(std::mutex&)" },
		  "std::string Pool::next<int>(std::mutex&)" },
		{ { "app|operator new(unsigned long)", "app|Matrix::operator()(int)" },
		  "Matrix::operator()(int)" },
		{ { "static|__futex_abstimed_wait_common", "static|pthread_cond_wait",
		    "static|reader" },
		  "reader" },
		{ { "app|read|/usr/include/x86_64-linux-gnu/bits/unistd.h", "app|__drain|io.c" },
		  "__drain" },
		{ { "static|handle_amd", "static", "static|main|main.c", "static|_start" },
		  "main" },
		{ { LIBC "|read", "app|vendored", "app|main|main.c" }, "vendored" },
		{ { "go|runtime.futex|sys.s", "go|runtime.notesleep|lock.go",
		    "go|runtime.stopm|proc.go", "go|runtime.findRunnable|proc.go" },
		  "runtime.findRunnable" },
		{ { "go|syscall.write|sys.go", "go|internal/poll.(*FD).Write|fd.go",
		    "go|os.(*File).Write|file.go" },
		  "os.(*File).Write" },
		{ { LIBC "|pthread_cond_wait", "node|uv_cond_wait", "node|worker" }, "worker" },
		{ { LIBC "|read", "/opt/app" }, "app+0x1001" },
		{ { LIBC "|read", "" }, "0x1001" },
		{ { LIBC "|madvise", LIBC "|start_thread" }, "madvise" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(workload_deinit) struct workload workload = { 0 };
		struct sketch sketch = { 0 };

		sketch_threads(&sketch, CAPTURE_STACKS);
		sketch_frames(&sketch, cases[i].frames);
		sketch_load(&sketch, SECONDS(2), &workload);
		assert_string_equal(stack_function(&workload.stack_profile.sites, 0),
				    cases[i].name);
	}
}

static void a_stack_ends_where_go_left_another(void **state)
{
	struct sketch sketch = { 0 };
	struct call_chain chain;
	WORKLOAD(workload);

	sketch_threads(&sketch, CAPTURE_STACKS);
	sketch_stack(&sketch, "go|runtime.park_m", "go|runtime.mcall", "go|runtime.newproc");
	sketch_load(&sketch, SECONDS(2), &workload);
	stack_calls(&workload.stack_profile.sites, 0, &chain);
	assert_int_equal(chain.len, 2);
}

static void the_later_location_wins(void **state)
{
	CLEANUP(json_release) json_object *report = NULL;
	struct sketch sketch = { 0 };

	sketch_threads(&sketch, CAPTURE_STACKS);
	sketch_tally(&sketch, KEY(BLOCK, .stack = sketch_stack(&sketch, "app")), 1, 1);
	sketch_stack(&sketch, "app|inlined|a.h");
	sketch.locations.at[1].id = 0;
	vec_push(&sketch.locations.at[1].frames, { must_strdup("caller"), must_strdup("a.c"), 7 });
	report = report_of(&sketch, WHOLE_TRACE);
	assert_at("/blocks/0/function", "\"inlined\"");
	assert_at("/blocks/0/frames/1/function", "\"caller\"");
	assert_at("/blocks/0/frames/1/offset", "4097");
}

static void wrong_ids_and_amounts_do_no_harm(void **state)
{
	CLEANUP(json_release) json_object *report = NULL;
	struct sketch sketch = { 0 };

	sketch_threads(&sketch, EVERYTHING);
	sketch_stack(&sketch, "app|lost");
	sketch.stacks.at[0].id = 5;
	sketch.stacks.at[0].locations.at[0] = 99;
	for (uint32_t kind = 0; kind < TALLY_KIND_COUNT + 2; kind++)
		sketch_tally(&sketch, (struct tally_key){ .kind = kind, .thread = 3 }, 1, 1);
	sketch_tally(&sketch, KEY(WAKEUP, .wakee = 3), 1, 0);
	sketch_tally(&sketch, KEY(WAKEUP, .wakee = 1, .stack = 6, .wakee_stack = 2, .via = 77), 1,
		     0);
	for (int i = 0; i < 3; i++)
		sketch_tally(&sketch, KEY(BLOCK, .stack = 5, .wakee = i), 1, UINT64_MAX)->span =
			(struct span){ i * NS_PER_S, 3 * NS_PER_S };
	report = report_of(&sketch, WHOLE_TRACE);
	assert_at("/complete", "true");
	assert_at("/syscalls", "[]");
	assert_at("/wakeups", "[{\"waker\":0,\"wakee\":1,\"via\":\"unknown\",\"count\":1,"
			      "\"waker_function\":\"\",\"wakee_function\":\"\","
			      "\"waker_frames\":[],\"wakee_frames\":[]}]");
	assert_at(
		"/blocks",
		"[{\"thread\":0,\"count\":3,\"total_ns\":9223372036854775807,\"function\":\"0x0\","
		"\"frames\":[{\"function\":\"\",\"file\":\"\",\"line\":0,\"module\":\"\","
		"\"offset\":0}]}]");
}

static void a_damaged_chunk_is_skipped(void **state)
{
	for (size_t chunk = 0; chunk < 3; chunk++) {
		CLEANUP(json_release) json_object *report = NULL;
		CLEANUP(trace_deinit) struct trace trace = { 0 };
		struct sketch sketch = { 0 };
		int fd;

		sketch_server(&sketch);
		fd = sketch_write(&sketch, SECONDS(2));
		assert_ok(trace_open_fd(&trace, dup(fd), "sketch"));
		assert_int_equal(pwrite(fd, "XXXX", 4, trace.detail_blocks.at[chunk].offset + 16),
				 4);
		report = report_of_file(fd, WHOLE_TRACE);
		assert_at("/complete", "false");
		assert_at("/threads/1/activations", "100");
		assert_at("/blocks/0/function", chunk == 0   ? "\"0x0\""
						: chunk == 1 ? "\"\""
							     : "absent");
	}
}

/* Compressed, a small file can spell out more names than any machine could hold. */
static void endless_names_are_left_out(void **state)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	struct machine machine = { .captured = CAPTURE_STACKS };
	struct frame frames[LOCATION_MAX_FRAMES];
	char name[4096] = "";
	struct location location = { .module = name, .frames = { frames, ARRAY_SIZE(frames) } };
	int fd = memfd_create("trace", 0);
	struct trace_writer *writer = trace_writer_new(dup(fd), "sketch", &machine);

	memset(name, 'x', sizeof(name) - 1);
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		frames[i] = (struct frame){ name, name, 1 };
	for (int half_megabytes = 0; half_megabytes < 1030; half_megabytes++)
		trace_write_location(writer, &location);
	location.id = 1;
	trace_write_location(writer, &location);
	assert_ok(trace_writer_finish(writer, NS_PER_S));
	trace_writer_free(writer);
	/* Large enough to be let in at all. */
	assert_int_equal(ftruncate(fd, 16 << 20), 0);
	assert_ok(trace_open_fd(&workload.trace, fd, "sketch"));
	assert_ok(workload_analyse(&workload, WHOLE_TRACE, NULL));
	assert_true(workload.stack_profile.partial);
	assert_int_equal(workload.stack_profile.sites.backtraces.locations.len, 1);
}

static void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("'%s' is not in:\n%s", part, text);
}

static void tables_sum_by_group(void **state)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	AUTO_FREE char *text = NULL;
	AUTO_FREE char *dot = NULL;
	struct sketch sketch = { 0 };

	sketch_server(&sketch);
	sketch_load(&sketch, SECONDS(2), &workload);
	text = printed(report_text, &workload);
	assert_contains(text, "75.0 ms  25.0 ms\n");
	assert_contains(text, "put_job -> take_job\n");
	assert_contains(text,
			"worker  futex    100  10.0 us  100 ns   100%  take_job (queue.c:42)\n");
	assert_contains(text, "worker    199  1.70 s  pthread_cond_wait  take_job (queue.c:42)\n"
			      "                                            < work (main.c:42)\n\n");
	assert_contains(text, "10      7     1000 B  700 B        300 B  put_job (queue.c:42)\n");
	assert_null(strstr(text, "more"));
	dot = printed(report_dot, &workload);
	assert_contains(dot, "\"200 futex\\nput_job &rarr; take_job\"");
}

static void long_tables_are_cut_and_say_so(void **state)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	AUTO_FREE char *text = NULL;
	struct sketch sketch = { 0 };

	sketch_threads(&sketch, EVERYTHING);
	for (uint64_t i = 1; i <= 50; i++) {
		AUTO_FREE char *frame = must_printf("app|site_%d.", (int)i);
		uint32_t stack = sketch_stack(&sketch, frame);
		struct tally *heap = sketch_tally(&sketch, KEY(HEAP, .stack = stack), 1, 0);

		heap->alloc_bytes = i;
		heap->free_bytes = i == 2 ? 0 : i;
		sketch_tally(&sketch, KEY(BLOCK, .thread = i > 1 ? WORKER : FEEDER, .stack = stack),
			     1, i);
	}
	sketch_load(&sketch, SECONDS(2), &workload);
	text = printed(report_text, &workload);
	assert_contains(text, "site_48.\nfeeder      1   1 ns      site_1.\n... and 46 more");
	assert_contains(text, "site_41.\n... and 40 more");
	assert_contains(strstr(text, "outstanding") ?: "", "2 B  site_2.\n\n");
	assert_contains(text, "System calls: none\n\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sums_are_exact_and_heaviest_first),
		cmocka_unit_test(a_span_takes_its_share),
		cmocka_unit_test(sections_are_present_when_traced),
		cmocka_unit_test(a_stack_is_named_after_the_program),
		cmocka_unit_test(a_stack_ends_where_go_left_another),
		cmocka_unit_test(the_later_location_wins),
		cmocka_unit_test(wrong_ids_and_amounts_do_no_harm),
		cmocka_unit_test(a_damaged_chunk_is_skipped),
		cmocka_unit_test(endless_names_are_left_out),
		cmocka_unit_test(tables_sum_by_group),
		cmocka_unit_test(long_tables_are_cut_and_say_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
