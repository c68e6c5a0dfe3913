// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/sketch.h"

#include "core/text.h"
#include "model/metrics/histogram.h"

/* Sleeps to 100, waits to 110, runs to 150, is preempted to 170, runs to 200, in io to 500, runs to
 * 600. */
static void load_every_state(struct workload *workload, struct span span)
{
	struct sketch sketch = { 0 };
	uint32_t id = sketch_thread(&sketch, "thread");
	struct slice *slice = sketch_run(&sketch, id, 110, 40, CAUSE_TIMER);

	slice->ready_ns = US(100);
	slice->ending = END_PREEMPTED;
	slice = sketch_run(&sketch, id, 170, 30, CAUSE_RESUMED);
	slice->ready_ns = US(150);
	slice->ending = END_IO;
	sketch_run(&sketch, id, 500, 100, CAUSE_IO)->clock_ns = US(104);
	*workload = (struct workload){ 0 };
	assert_ok(trace_open_fd(&workload->trace, sketch_write(&sketch, 1000), "sketch"));
	assert_ok(workload_analyse(workload, span, NULL));
}

static void assert_times(const struct thread_summary *thread, int run, int sleep, int io,
			 int preempt, int runqueue)
{
	assert_int_equal(thread->run_ns, US(run));
	assert_int_equal(thread->sleep_ns, US(sleep));
	assert_int_equal(thread->io_ns, US(io));
	assert_int_equal(thread->preempt_ns, US(preempt));
	assert_int_equal(thread->runqueue_ns, US(runqueue));
	assert_int_equal(span_length(thread->life), US(run + sleep + io + preempt + runqueue));
}

static void the_five_times_add_up_and_run_follows_the_cpu_clock(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;

	load_every_state(&workload, WHOLE_TRACE);
	assert_times(workload.summary.threads.at, 174, 496, 300, 20, 10);
	assert_int_equal(workload.summary.activations, 2);
}

static void a_span_cuts_through_slices(void **state)
{
	CLEANUP(workload_deinit) struct workload workload;

	load_every_state(&workload, (struct span){ US(130), US(300) });
	assert_times(workload.summary.threads.at, 50, 0, 100, 20, 0);
	assert_int_equal(workload.summary.activations, 0);
}

static void condensing_a_distribution_keeps_its_mean_and_tail(void **state)
{
	CLEANUP(histogram_deinit) struct histogram histogram = { 0 };
	double means[10];

	for (int i = 0; i < 1000; i++)
		histogram_add(&histogram, i < 950 ? 1000 : 101000);
	histogram_condense(&histogram, means, ARRAY_SIZE(means));
	assert_near(means[8], 1000, 1e-6);
	assert_near(means[9], 51000, 1e-6);
	assert_near(histogram_quantile(&histogram, 0.5), 1000, 1e-6);
	assert_near(histogram_quantile_by_sum(&histogram, 0.5), 101000, 1e-6);
}

static void functions_are_shortened(void **state)
{
	static const char *const cases[][2] = {
		{ "take_job", "take_job" },
		{ "Queue<std::pair<int, int> >::pop(int&) const", "Queue<>::pop" },
		{ "unsigned long ns::sum<long>(std::vector<long>)", "ns::sum<>" },
		{ "(anonymous namespace)::drain() [clone .cold]", "(anonymous namespace)::drain" },
		{ "Pool::run() const::{lambda(int)#1}::operator()(int) const",
		  "Pool::run::{lambda#1}::operator()" },
		{ "Log::operator<<(char const*)", "Log::operator<<" },
		{ "Log& operator<< <int>(Log&, int)", "operator<< <>" },
		{ "operator new(unsigned long)", "operator new" },
		{ "my lib.so+0x10", "my lib.so+0x10" },
		{ "(", "(" },
	};
	char name[200] = "";

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(text_function(cases[i][0]).text, cases[i][1]);
	memset(name, 'a', sizeof(name) - 1);
	memcpy(name + 59, "\xc3\xa9", 3);
	name[61] = 'b';
	assert_string_equal(text_name(name).text + 57, "aa...");
}

static void names_become_printable(void **state)
{
	char out[16];

	text_printable(out, sizeof(out), "a\033[1m\t\xff\xc3\xa9\xc0\x80\xc3");
	assert_string_equal(out, "a?[1m??\xc3\xa9???");
	text_printable(out, sizeof(out), "\xc2\x9b\xe2\x80\x8f\xd8\x9c\xef\xbf\xbf");
	assert_string_equal(out, "??????????");
	text_printable(out, 3, "a\xc3\xa9");
	assert_string_equal(out, "a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_five_times_add_up_and_run_follows_the_cpu_clock),
		cmocka_unit_test(a_span_cuts_through_slices),
		cmocka_unit_test(condensing_a_distribution_keeps_its_mean_and_tail),
		cmocka_unit_test(functions_are_shortened),
		cmocka_unit_test(names_become_printable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
