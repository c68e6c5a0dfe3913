// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>

#include "core/text.h"
#include "model/analysis/workload.h"
#include "report/report.h"
#include "report/text/details.h"
#include "report/text/stalls.h"
#include "report/text/table.h"

enum {
	MOST_PATH_NAMES = 8
};

static const char *end_name(const struct grouping *grouping, uint32_t group)
{
	return group == NONE ? "(outside)" : grouping->groups.at[group].name;
}

/* Each begins with an empty line, and prints nothing if there is nothing to tell. */
static void print_messages(FILE *out, const struct grouping *grouping)
{
	struct table table = { .alignment = "lllr" };

	if (!grouping->flows.len)
		return;
	fputc('\n', out);
	table_add(&table, "SENDER\tRECEIVER\tKIND\tMESSAGES/S");
	vec_each(flow, &grouping->flows)
		table_add(&table, "%s\t%s\t%s\t%.1f", end_name(grouping, flow->sender),
			  end_name(grouping, flow->receiver), message_kind_name(flow->kind),
			  flow_per_s(grouping, flow));
	table_print(&table, out);
}

/* The part of the text report that tells of messages and of the unit of work. */
static void print_unit(FILE *out, const struct workload *workload)
{
	const struct unit_of_work *unit = &workload->unit;
	const struct grouping *grouping = &workload->grouping;
	const struct requests *requests = &workload->network.requests;
	bool is_from_outside = unit->kind == UNIT_REQUESTS && requests->are_from_outside;
	const struct histogram *latencies = &unit->latencies;

	if (unit->loop == LOOP_NONE)
		return;
	fprintf(out, "\nWork:    %.1f %s/s in %s loop", unit->per_s, unit->name,
		unit->loop == LOOP_OPEN ? "an open" : "a closed");
	if (unit->kind == UNIT_REQUESTS && unit->clients)
		fprintf(out, " of %u client%s", unit->clients, unit->clients == 1 ? "" : "s");
	if (unit->think_ns >= NS_PER_US)
		fprintf(out, " thinking for %s", text_duration(unit->think_ns).text);
	if (unit->kind == UNIT_REQUESTS && requests->round_trips > 1)
		fprintf(out, ", %u round trips each", requests->round_trips);
	if (unit->kind == UNIT_VISITS)
		fputs(", inferred from wake-ups", out);
	if (unit->kind == UNIT_WORK)
		fputs("; no unit shows, so this is the busiest group's CPU time", out);
	fprintf(out, "\nPath:    %s", is_from_outside ? "(outside), " : "");
	for (size_t i = 0; i < MIN(unit->path.len, MOST_PATH_NAMES); i++)
		fprintf(out, "%s%s", i ? ", " : "", end_name(grouping, unit->path.at[i]));
	if (unit->path.len > MOST_PATH_NAMES)
		fprintf(out, " and %zu more", unit->path.len - MOST_PATH_NAMES);
	fputc('\n', out);
	if (latencies->count)
		fprintf(out, "Latency: p50 %s, p99 %s, longest %s%s\n",
			text_duration(histogram_quantile(latencies, 0.5)).text,
			text_duration(histogram_quantile(latencies, 0.99)).text,
			text_duration(latencies->max).text,
			is_from_outside ? ", within the server" : "");
}

static void print_heading(FILE *out, const struct workload *workload)
{
	const struct trace *trace = &workload->trace;
	const struct machine *machine = &trace->machine;
	char line[512];

	/* An import may know only the number of CPUs. */
	snprintf(line, sizeof(line), "Linux%s%s%s%s, %u CPU%s%s%s%s%s%s",
		 *machine->kernel ? " " : "", machine->kernel, *machine->arch ? " on " : "",
		 machine->arch, machine->online_cpus, machine->online_cpus == 1 ? "" : "s",
		 *machine->cpu_model ? " (" : "", machine->cpu_model,
		 *machine->cpu_model ? ")" : "",
		 machine->scheduler ? ", under the sched_ext scheduler " : "",
		 machine->scheduler ?: "");
	text_printable(line, sizeof(line), line);
	fprintf(out, "%s\n%s, %" PRIu64 " activations, %" PRIu64 " lost records%s\n", line,
		text_duration(span_length(workload->summary.span)).text,
		workload->summary.activations, trace->lost, trace->complete ? "" : ", incomplete");
}

static void add_thread(struct table *table, const struct workload *workload,
		       const struct group *group, uint32_t id)
{
	const struct thread *identity = &workload->trace.threads.at[id];
	const struct thread_summary *thread = &workload->summary.threads.at[id];
	const char *policy = policy_name(identity->sched.policy);
	const int64_t *kernel_ns = workload->stack_profile.kernel_ns;

	table_add(table, "%u\t%s\t%s\t%s %d\t%" PRIu64, identity->tid,
		  text_name(identity->name).text, group->name,
		  strchr(policy, '_') ? strchr(policy, '_') + 1 : "?", identity->sched.priority,
		  thread->activations);
	table_add(table, "%s\t%s\t%s\t%s\t%s", text_duration(thread->run_ns).text,
		  text_duration(thread->sleep_ns).text, text_duration(thread->io_ns).text,
		  text_duration(thread->preempt_ns).text, text_duration(thread->runqueue_ns).text);
	if (kernel_ns)
		table_add(table, "%s\t%s", text_duration(thread->run_ns - kernel_ns[id]).text,
			  text_duration(kernel_ns[id]).text);
}

static void print_threads(FILE *out, const struct workload *workload)
{
	bool has_kernel_time = workload->stack_profile.kernel_ns;
	struct table table = { .alignment = has_kernel_time ? "rlllrrrrrrrr" : "rlllrrrrrr" };

	table_add(&table,
		  "TID\tTHREAD\tGROUP\tPOLICY\tACTIVATIONS\tRUN\tSLEEP\tIO\tPREEMPT\tRUNQUEUE");
	if (has_kernel_time)
		table_add(&table, "USER\tKERNEL");
	vec_each(group, &workload->grouping.groups) {
		vec_each(id, &group->threads)
			add_thread(&table, workload, group, *id);
	}
	table_print(&table, out);
}

static void print_groups(FILE *out, const struct workload *workload)
{
	struct table table = { .alignment = "llrrrrrrrrr" };

	table_add(
		&table,
		"GROUP\tROLE\tTHREADS\tCPU\tSPINNING\tWAKES/S\tMEAN BURST\tPEER\tTIMER\tIO\tOUTSIDE");
	vec_each(group, &workload->grouping.groups) {
		const struct thread_summary *totals = &group->totals;
		double spin_ns = 0;

		vec_each(id, &group->threads)
			spin_ns += thread_spin_ns(&workload->contention, &workload->summary, *id);
		table_add(&table, "%s\t%s\t%zu\t%.1f%%", group->name, role_name(group->role),
			  group->threads.len,
			  100 * summary_share(&workload->summary, totals->run_ns));
		if (workload->contention.is_sampled)
			table_add(&table, "%.0f%%", 100 * ratio(spin_ns, totals->run_ns));
		else
			table_add(&table, "?");
		table_add(&table, "%.1f\t%s",
			  summary_per_s(&workload->summary, totals->activations),
			  text_duration(ratio(totals->run_ns, totals->activations)).text);
		for (enum cause cause = CAUSE_PEER; cause <= CAUSE_OUTSIDE; cause++)
			table_add(&table, "%.0f%%",
				  100 * ratio(totals->by_cause[cause], thread_wakeups(totals)));
	}
	table_print(&table, out);
}

static void print_links(FILE *out, const struct workload *workload)
{
	const struct grouping *grouping = &workload->grouping;
	bool stacks = workload->trace.machine.captured & CAPTURE_STACKS;
	struct table table = { .alignment = stacks ? "llllrrl" : "llllrr" };

	if (!grouping->links.len) {
		fputs("No traced thread woke another.\n", out);
		return;
	}
	table_add(&table, "WAKER\tWAKEE\tKIND\tVIA\tWAKE-UPS\tOF LOCKS%s",
		  stacks ? "\tFUNCTIONS" : "");
	vec_each(link, &grouping->links) {
		struct ends ends = link_ends(&workload->stack_profile, link);

		table_add(&table, "%s\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64,
			  grouping->groups.at[link->from].name, grouping->groups.at[link->to].name,
			  link_kind_name(link->kind), link_mechanism(link), link->count,
			  link->lock_count);
		if (stacks)
			table_add(&table, "%s -> %s",
				  text_function(*ends.waker ? ends.waker : "?").text,
				  text_function(*ends.wakee ? ends.wakee : "?").text);
	}
	table_print(&table, out);
}

static void print_locks(FILE *out, const struct workload *workload)
{
	const struct contention *contention = &workload->contention;
	struct table table = { .alignment = "lrrrrrl" };
	bool has_unknown = false;

	if (!contention->locks.len)
		return;
	table_add(&table, "LOCK\tTAKEN/S\tHOLD\tSPINNING\tBLOCKED\tHOLDER PREEMPTED\tGROUPS");
	vec_each(lock, &contention->locks) {
		AUTO_VEC index_vec groups = lock_groups(lock, &workload->grouping);
		struct text_buffer names;
		AUTO_FREE char *list = NULL;

		text_buffer_open(&names);
		vec_each(group, &groups)
			fprintf(names.out, "%s%s", group > groups.at ? ", " : "",
				workload->grouping.groups.at[*group].name);
		list = text_buffer_take(&names);
		has_unknown |= !lock->is_measured;
		if (lock->is_measured)
			table_add(&table, "%s\t%.0f\t%s", lock_kind_name(lock), lock->totals.per_s,
				  lock->is_barrier ? "-"
						   : text_duration(lock->totals.hold_ns).text);
		else
			table_add(&table, "%s\t?\t?", lock_kind_name(lock));
		table_add(&table, "%s\t%s\t%s\t%s",
			  contention->is_sampled ? text_duration(lock->totals.spin_ns).text : "?",
			  text_duration(lock->totals.blocked_ns).text,
			  text_duration(lock->holder_preempted_ns).text, list);
	}
	fputc('\n', out);
	table_print(&table, out);
	if (has_unknown)
		fputs(contention->is_sampled
			      ? "?: no watchpoint saw the lock taken. That needs x86-64, and a longer trace watches more locks.\n"
			      : "?: the trace has no samples of locks, so it shows only the waits that blocked.\n",
		      out);
}

void report_worst_text(FILE *out, struct workload *workload, size_t worst,
		       const char *const span_options[2])
{
	CLEANUP(stalls_deinit) struct stalls stalls;

	stalls_init(&stalls, workload, (struct stall_wishes){ .worst = worst });
	print_worst(out, &stalls, workload, span_options);
}

void report_text(FILE *out, struct workload *workload)
{
	CLEANUP(stalls_deinit) struct stalls stalls;

	stalls_init(&stalls, workload, (struct stall_wishes){ 0 });
	print_heading(out, workload);
	fputc('\n', out);
	print_threads(out, workload);
	fputc('\n', out);
	print_groups(out, workload);
	print_waiting(out, &stalls, workload);
	fputc('\n', out);
	print_links(out, workload);
	print_messages(out, &workload->grouping);
	print_locks(out, workload);
	print_unit(out, workload);
	print_details(out, workload);
}
