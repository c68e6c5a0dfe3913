// SPDX-License-Identifier: GPL-2.0-or-later
/* The input is a byte of options, and a recipe for a trace to report, compare or emit. */
#include "emit/caveats.h"
#include "emit/names.h"
#include "report/comparison.h"
#include "report/html/html.h"
#include "report/perfetto/perfetto.h"
#include "report/report.h"
#include "tests/fuzz/fuzzing.h"
#include "tests/fuzz/handoff_check.h"
#include "tests/fuzz/recipe.h"

enum option {
	OPTION_NARROW = 1 << 0,
	OPTION_UPSTREAM = 1 << 1,
	OPTION_EXACT = 1 << 2,
	OPTION_WHAT_IFS = 1 << 3,
	OPTION_ANONYMIZE = 1 << 4,
	OPTION_EMIT = 1 << 5, /* or else report and compare: both in one run would be slow */
};

static void check_times(const struct summary *summary)
{
	vec_each(thread, &summary->threads) {
		if ((thread->run_ns | thread->sleep_ns | thread->io_ns | thread->preempt_ns |
		     thread->runqueue_ns) < 0 ||
		    thread->run_ns + thread->sleep_ns + thread->io_ns + thread->preempt_ns +
				    thread->runqueue_ns !=
			    span_length(thread->life))
			abort();
	}
}

static void report(FILE *out, struct workload *workload)
{
	report_text(out, workload);
	report_json(out, workload);
	report_worst_text(out, workload, 3, (const char *const[]){ "from", "to" });
	report_dot(out, workload);
	report_html(out, workload);
	report_perfetto(out, workload);
}

static struct error *compare(FILE *out, struct workload *workload)
{
	CLEANUP(observation_deinit) struct observation original = { 0 };
	CLEANUP(observation_deinit) struct observation replay = { 0 };
	CLEANUP(comparison_deinit) struct comparison comparison = { 0 };

	TRY(workload_expect_activity(workload));
	observe_workload(&original, workload, workload->summary.span);
	observe_replay(&replay, workload, &workload->grouping, group_of_task_name);
	comparison_init(&comparison, &original, &replay);
	comparison_text(out, &comparison, (const char *const[]){ "A", "B" });
	comparison_json(out, &comparison);
	return NULL;
}

static struct error *emit_file(FILE *out, struct workload *workload, enum option chosen)
{
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };
	struct emit_options options = emit_defaults();
	struct thread_count count = { .threads = 3 };

	TRY(workload_expect_activity(workload));
	options.max_size = 3000;
	options.exact = chosen & OPTION_EXACT;
	options.settings = (struct file_settings){
		.dialect = dialect_named(chosen & OPTION_UPSTREAM ? "upstream" : "1.0"),
		.duration_s = whole_seconds(span_length(workload->summary.span)),
		.anonymize = chosen & OPTION_ANONYMIZE,
		.keep_affinity = true,
	};
	if (chosen & OPTION_WHAT_IFS) {
		memcpy(count.group, vec_last(&workload->grouping.groups)->name, GROUP_NAME_SIZE);
		options.what_ifs.threads.at = &count;
		options.what_ifs.threads.len = 1;
		options.what_ifs.work = 2;
		options.what_ifs.rate = 0.5;
	}
	TRY(emit(&emitted, workload, &options));
	notify_caveats(&emitted, workload, &options, NULL);
	fputs(emitted.text, out);
	return NULL;
}

static struct error *use(FILE *out, int fd, enum option chosen)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	struct span span = WHOLE_TRACE;

	TRY(trace_open_fd(&workload.trace, fd, "input"));
	if (chosen & OPTION_NARROW)
		span = (struct span){ workload.trace.duration_ns / 3,
				      workload.trace.duration_ns / 3 * 2 + 1 };
	TRY(workload_analyse(&workload, span, NULL));
	check_times(&workload.summary);
	check_handoffs(&workload.trace);
	if (chosen & OPTION_EMIT)
		return emit_file(out, &workload, chosen);
	report(out, &workload);
	return compare(out, &workload);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_VEC byte_vec file = { 0 };
	FILE *out;

	if (!size)
		return 0;
	out = fopen("/dev/null", "we");
	if (!out)
		abort();
	follow_recipe((struct cursor){ .at = data + 1, .end = data + size }, &file);
	error_free(use(out, file_holding(file.at, file.len), *data));
	fclose(out);
	return 0;
}
