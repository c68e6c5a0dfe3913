// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <math.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "core/json.h"
#include "core/text.h"
#include "report/text/table.h"
#include "tracer/cost/overhead.h"

struct overhead_options {
	bool json;
	int64_t duration_ns;
};

enum {
	OPT_JSON = OPT_FIRST_OWN
};

static const struct option long_options[] = {
	{ "duration", required_argument, NULL, 'd' },
	{ "json", no_argument, NULL, OPT_JSON },
	{ 0 },
};

static struct error *handle_option(void *context, int key, const char *value)
{
	struct overhead_options *options = context;

	if (key == 'd')
		return parse_positive_time("-d", value, &options->duration_ns);
	options->json = true;
	return NULL;
}

static const char *sampler_name(const struct overhead *overhead)
{
	return overhead->by_cycles ? "cycles" : "cpu-clock";
}

static void print_programs(const struct overhead *overhead)
{
	struct table table = { .alignment = "rllrrrrrrrl" };

	table_add(
		&table,
		"ID\tPROGRAM\tTYPE\tRUNS\tTOTAL\tMIN\tMAX\tMEDIAN\tMEAN\tSTDDEV\tSPLIT BY PROCESS");
	for (size_t i = 0; i < overhead->list.programs.len; i++) {
		const struct loaded_program *program = &overhead->list.programs.at[i];
		const struct statistics *shares = &overhead->programs[i].shares;

		if (!program->runs)
			continue;
		table_add(&table, "%u\t%s\t%s\t%" PRIu64 "\t%s", program->id, program->name,
			  program->type, program->runs, text_duration(program->run_ns).text);
		if (overhead->programs[i].unavailable)
			table_add(&table, "-\t-\t-\t-\t-\tunavailable: %s",
				  overhead->programs[i].unavailable);
		else
			table_add(&table, "%.2f%%\t%.2f%%\t%.2f%%\t%.2f%%\t%.2f%%\tbelow",
				  100 * shares->min, 100 * shares->max, 100 * shares->median,
				  100 * shares->mean, 100 * shares->deviation);
	}
	table_print(&table, stdout);
}

static void print_processes(const struct overhead *overhead)
{
	struct table table = { .alignment = "rlrlr" };

	table_add(&table, "PID\tPROCESS\tCPU\tPROGRAM\tSHARE");
	vec_each(process, &overhead->processes) {
		size_t rows = 0, unavailable = 0;

		table_add(&table, "%u\t%s\t%s", process->pid, process->name,
			  text_duration(process->cpu_ns).text);
		for (size_t i = 0; i < overhead->list.programs.len; i++) {
			const struct loaded_program *program = &overhead->list.programs.at[i];

			if (overhead->programs[i].unavailable)
				unavailable++;
			else if (program->runs)
				table_add(&table, "%s%u %s\t%.2f%%", rows++ ? "\t\t\t" : "",
					  program->id, program->name, 100 * process->shares[i]);
		}
		if (unavailable)
			table_add(&table, "%s%zu %s\tunavailable", rows ? "\t\t\t" : "",
				  unavailable, rows ? "more" : "in all");
	}
	table_print(&table, stdout);
}

static void print_text(const struct overhead *overhead)
{
	size_t ran = 0;

	vec_each(program, &overhead->list.programs)
		ran += program->runs > 0;
	printf("Sampled by %s for %s: %zu of %zu loaded BPF programs ran.\n",
	       sampler_name(overhead), text_duration(overhead->duration_ns).text, ran,
	       overhead->list.programs.len);
	if (!ran)
		return;
	putchar('\n');
	print_programs(overhead);
	putchar('\n');
	print_processes(overhead);
}

static void add_program(json_object *object, const struct loaded_program *program,
			const struct program_overhead *result)
{
	json_object *shares;

	json_add_int(object, "id", program->id);
	json_add_text(object, "name", program->name);
	json_add_text(object, "type", program->type);
	json_add_int(object, "runs", program->runs);
	json_add_int(object, "total_ns", program->run_ns);
	if (result->unavailable) {
		json_add(object, "share_percent", NULL);
		json_add_text(object, "unavailable", result->unavailable);
		return;
	}
	shares = json_add_object(object, "share_percent");
	json_add_real(shares, "min", 100 * result->shares.min);
	json_add_real(shares, "max", 100 * result->shares.max);
	json_add_real(shares, "median", 100 * result->shares.median);
	json_add_real(shares, "mean", 100 * result->shares.mean);
	json_add_real(shares, "stddev", 100 * result->shares.deviation);
}

static void add_process(json_object *object, const struct overhead *overhead,
			const struct process_overhead *process)
{
	json_object *programs;

	json_add_int(object, "pid", process->pid);
	json_add_text(object, "name", process->name);
	json_add_int(object, "cpu_ns", llround(process->cpu_ns));
	programs = json_add_array(object, "programs");
	for (size_t i = 0; i < overhead->list.programs.len; i++) {
		const struct loaded_program *program = &overhead->list.programs.at[i];
		json_object *entry;

		if (!program->runs)
			continue;
		entry = json_add_object(programs, NULL);
		json_add_int(entry, "id", program->id);
		json_add_text(entry, "name", program->name);
		if (overhead->programs[i].unavailable)
			json_add(entry, "share_percent", NULL);
		else
			json_add_real(entry, "share_percent", 100 * process->shares[i]);
	}
}

static void print_json(const struct overhead *overhead)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	json_object *list;

	json_add_int(root, "duration_ns", overhead->duration_ns);
	json_add_text(root, "sampled_by", sampler_name(overhead));
	json_add_int(root, "lost_samples", overhead->lost_samples);
	list = json_add_array(root, "programs");
	for (size_t i = 0; i < overhead->list.programs.len; i++)
		add_program(json_add_object(list, NULL), &overhead->list.programs.at[i],
			    &overhead->programs[i]);
	list = json_add_array(root, "processes");
	vec_each(process, &overhead->processes)
		add_process(json_add_object(list, NULL), overhead, process);
	json_print_by_rows(stdout, root);
}

static struct error *measure(const struct overhead_options *options)
{
	CLEANUP(overhead_deinit) struct overhead overhead;
	struct error *error;

	notify(&terminal, NOTICE_PROGRESS, "sampling for %s; Ctrl-C ends it",
	       text_duration(options->duration_ns).text);
	error = overhead_measure(&overhead, options->duration_ns, catch_stop_signals());
	notify(&terminal, NOTICE_PROGRESS, "%s", "");
	TRY(error);
	if (overhead.lost_samples)
		return error_new(
			"%" PRIu64
			" samples were lost, which would make the shares too high; try again",
			overhead.lost_samples);
	(options->json ? print_json : print_text)(&overhead);
	return output_flush_stdout();
}

static enum exit_status run(int argc, char **argv)
{
	struct overhead_options options = { .duration_ns = 5 * NS_PER_S };
	struct error *error = options_parse(argc, argv, "d:", long_options, handle_option, &options)
				      ?: options_expect_operands(argc, argv, 0, 0, "");

	return error ? terminal_usage(&overhead_command, error)
		     : terminal_finish(measure(&options));
}

const struct command overhead_command = {
	.name = "overhead",
	.summary = "show who is paying for BPF programs right now",
	.help = "Usage: wlsynth overhead [-d TIME] [--json]\n"
		"\n"
		"Samples the whole machine, and shows the share of each process's CPU time that goes to\n"
		"each loaded BPF program, wlsynth's or anyone's. MIN to STDDEV are over the processes.\n"
		"While it runs, the kernel times every BPF program, which slows each a little. It needs root.\n"
		"\n"
		"  -d, --duration TIME  how long to sample, such as 10 or 500ms (default: 5)\n"
		"  --json               for scripts\n",
	.run = run,
};
