// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/text/stalls.h"

#include "core/priority.h"
#include "report/stall_wording.h"
#include "report/text/table.h"

enum {
	MOST_LISTED_CULPRITS = 4
};

/* The others speak for themselves. */
static const char *const phrases[] = {
	[CULPRIT_INTERRUPTS] = "interrupts",	 [CULPRIT_THROTTLING] = "its cgroup's quota",
	[CULPRIT_IDLE] = "an idle CPU's waking", [CULPRIT_BRIEF] = "(brief waits)",
	[CULPRIT_UNKNOWN] = "(not recorded)",
};

void print_waiting(FILE *out, const struct stalls *stalls, const struct workload *workload)
{
	struct table table = { .alignment = "lrl" };

	table_add(&table, "GROUP\tWAITED\tBEHIND");
	vec_each(waiting, &stalls->groups) {
		char line[512] = "";
		double all_ns = 0;

		if (!waiting->culprits.len)
			continue;
		vec_each(culprit, &waiting->culprits)
			all_ns += culprit->ns;
		for (size_t i = 0; i < MIN(waiting->culprits.len, MOST_LISTED_CULPRITS); i++) {
			const struct culprit *culprit = &waiting->culprits.at[i];
			struct name_text name = group_culprit_name(culprit, &workload->grouping);

			if (culprit->ns >= 0.01 * all_ns || !i)
				snprintf(line + strlen(line), sizeof(line) - strlen(line),
					 "%s%s%s %.0f%%", i ? ", " : "",
					 phrases[culprit->kind] ?: name.text,
					 culprit->kind == CULPRIT_NEIGHBOUR ? " (untraced)" : "",
					 100 * culprit->ns / all_ns);
		}
		table_add(&table, "%s\t%s\t%s",
			  workload->grouping.groups.at[waiting - stalls->groups.at].name,
			  text_duration(waiting->total_ns).text, line);
	}
	if (table.cells.len == strlen(table.alignment)) {
		table_clear(&table);
		return;
	}
	fputc('\n', out);
	table_print(&table, out);
}

static void print_thread(FILE *out, const struct trace *trace, uint32_t id)
{
	fprintf(out, "%s %u", text_name(trace->threads.at[id].name).text,
		trace->threads.at[id].tid);
}

static void print_culprit(FILE *out, const struct trace *trace, const struct culprit *culprit)
{
	struct sched_params sched = sched_from_prio(culprit->prio);

	if (phrases[culprit->kind]) {
		fputs(phrases[culprit->kind], out);
		return;
	}
	if (culprit->kind == CULPRIT_THREAD)
		print_thread(out, trace, culprit->id);
	else
		fprintf(out, "%s %u (untraced)", culprit_name(culprit).text, culprit->id);
	if (sched.priority)
		fprintf(out, " at %s %d",
			sched.policy == POLICY_FIFO ? "real-time priority" : "nice",
			sched.priority);
}

static void print_wait(FILE *out, const struct trace *trace, const struct cpu_wait *wait)
{
	fprintf(out, "%s for CPU %u, behind ", text_duration(span_length(wait->span)).text,
		wait->cpu);
	print_culprit(out, trace, wait->culprits.at);
}

static void print_wakeup(FILE *out, const struct trace *trace, const struct slice *slice)
{
	static const char *const words[CAUSE_COUNT] = {
		[CAUSE_RESUMED] = "preempted",
		[CAUSE_PEER] = "woken",
		[CAUSE_TIMER] = "woken by a timer",
		[CAUSE_IO] = "woken by io",
		[CAUSE_OUTSIDE] = "woken from outside",
		[CAUSE_BIRTH] = "started",
		[CAUSE_UNKNOWN] = "its wake-up was not seen",
	};

	fputs(slice->wait == WAIT_LOCK ? "handed a lock" : words[slice->cause], out);
	if (slice->waker != NONE) {
		fputs(" by ", out);
		print_thread(out, trace, slice->waker);
	}
}

static void print_chain(FILE *out, const struct trace *trace, const chain_vec *chain)
{
	vec_each(link, chain) {
		fprintf(out, "    %-12s", link == chain->at ? "going back" : "");
		print_thread(out, trace, link->first.thread);
		fprintf(out, " ran %s", text_duration(link->run_ns).text);
		if (link->waited_ns > span_length(link->longest_wait.span))
			fprintf(out, " and waited %s, once ", text_duration(link->waited_ns).text);
		else if (link->waited_ns)
			fputs(" and waited ", out);
		if (link->waited_ns)
			print_wait(out, trace, &link->longest_wait);
		fputs("; ", out);
		print_wakeup(out, trace, &link->first);
		if (link->blocked_ns &&
		    (link->first.wait == WAIT_LOCK || link->first.cause == CAUSE_IO))
			fprintf(out, " after %s", text_duration(link->blocked_ns).text);
		fputc('\n', out);
	}
}

static void print_cut(FILE *out, const char *const options[2], struct span cut)
{
	fprintf(out, "    %s %.3f %s %.3f\n", options[0], cut.from_ns / 1e9, options[1],
		cut.to_ns / 1e9);
}

static void print_delay(FILE *out, const struct trace *trace, const struct delay *delay)
{
	const struct cpu_wait *wait = &delay->wait;

	fprintf(out, "At %.6f s, ", wait->span.from_ns / 1e9);
	print_thread(out, trace, wait->slice.thread);
	fputs(" waited ", out);
	print_wait(out, trace, wait);
	fprintf(out, "\n    %-12s", "it was");
	print_wakeup(out, trace, &wait->slice);
	fputc('\n', out);
	for (size_t i = 0; i < MIN(wait->culprits.len, MOST_LISTED_CULPRITS); i++) {
		fprintf(out, "    %-12s%s: ", i ? "" : "instead",
			text_duration(wait->culprits.at[i].ns).text);
		print_culprit(out, trace, &wait->culprits.at[i]);
		fputc('\n', out);
	}
	if (wait->idle_ns)
		fprintf(out, "    %-12sCPU %u, which it may use, stood idle for %s\n", "meanwhile",
			wait->idle_cpu, text_duration(wait->idle_ns).text);
	print_chain(out, trace, &delay->chain);
}

void print_worst(FILE *out, const struct stalls *stalls, const struct workload *workload,
		 const char *const span_options[2])
{
	const struct trace *trace = &workload->trace;

	if (!stalls->delays.len)
		fputs("No thread waited for a CPU.\n", out);
	vec_each(delay, &stalls->delays) {
		fputs(delay == stalls->delays.at ? "" : "\n", out);
		print_delay(out, trace, delay);
		print_cut(out, span_options, delay->cut);
	}
	vec_each(request, &stalls->requests) {
		fprintf(out, "\nAt %.6f s, one of the %s took %s, from ",
			request->span.from_ns / 1e9, workload->unit.name,
			text_duration(span_length(request->span)).text);
		print_thread(out, trace, request->first_thread);
		fputs(" to ", out);
		print_thread(out, trace, request->last_thread);
		fputc('\n', out);
		print_chain(out, trace, &request->chain);
		print_cut(out, span_options, request->cut);
	}
}
