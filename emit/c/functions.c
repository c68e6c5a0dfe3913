// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/c/functions.h"

#include <inttypes.h>

#include "model/params.h"

enum {
	LEAST_TURNS = 3, /* of a pattern, for it to become a loop */
	NUMBERS_IN_A_LINE = 12
};

struct printer {
	FILE *out;
	const struct scope *scope;
	int depth;
};

static int64_t step_us(const struct step *step)
{
	return step_wait_ns(step) / NS_PER_US;
}

/* Every how many turns of a pattern the first turn's units end again; 0 if it is not that regular.
 */
static size_t turns_between_units(const step_vec *steps, size_t place, size_t pattern)
{
	size_t turns = steps->len / pattern, between = 1;

	while (between < turns && !steps->at[place + between * pattern].units)
		between++;
	for (size_t turn = 0; turn < turns; turn++) {
		if (steps->at[place + turn * pattern].units !=
		    (turn % between ? 0 : steps->at[place].units))
			return 0;
	}
	return between;
}

static bool repeats_after(const step_vec *steps, size_t pattern)
{
	for (size_t i = 0; i < steps->len; i++) {
		if (i < pattern
			    ? !turns_between_units(steps, i, pattern)
			    : !steps_differ_only_in_time(&steps->at[i], &steps->at[i - pattern]))
			return false;
	}
	return true;
}

/* The length of the shortest pattern that the steps are turns of, or their own. */
static size_t find_pattern(const step_vec *steps)
{
	for (size_t length = 1; length <= MIN(steps->len / LEAST_TURNS, LONGEST_PATTERN);
	     length++) {
		if (steps->len % length == 0 && repeats_after(steps, length))
			return length;
	}
	return steps->len;
}

static void start_line(const struct printer *printer)
{
	fprintf(printer->out, "\n%.*s", printer->depth, "\t\t\t\t");
}

static void print_units(const struct printer *printer, const struct step *step)
{
	fprintf(printer->out, "done(%u);", MIN(step->units, INT32_MAX));
}

static bool is_birth(const struct printer *printer, const struct step *step)
{
	return printer->scope->component->channels.at[step->target].kind == CHANNEL_BIRTH;
}

static void print_step(const struct printer *printer, const struct step *step, const char *time)
{
	static const char *const calls[] = {
		[STEP_RUN] = "work",
		[STEP_SLEEP] = "sleep_for",
		[STEP_IO] = "wait_for_io",
		[STEP_TIMER] = "await_tick",
		[STEP_RECEIVE] = "receive_from",
		[STEP_SEND] = "send_to",
		[STEP_LOCK] = "lock",
		[STEP_UNLOCK] = "unlock",
	};
	FILE *out = printer->out;
	const char *call = step->yields ? "work_yielding" : calls[step->kind];

	if (step->kind == STEP_SEND && (step->is_arrival || is_birth(printer, step)))
		call = step->is_arrival ? "issue_to" : "spawn";
	if (step->kind == STEP_RECEIVE && step->spin_ns >= NS_PER_US)
		fprintf(out, "spin_for(%s, %" PRId64 "); ",
			channel_symbol(printer->scope, step->target).text,
			step->spin_ns / NS_PER_US);
	fprintf(out, "%s(", call);
	if (step->is_drawn)
		fputs("draw(work_us)", out);
	else if (time)
		fputs(time, out);
	else if (step_has_time(step))
		fprintf(out, "%" PRId64, step_us(step));
	else if (step->kind == STEP_SEND || step->kind == STEP_RECEIVE)
		fputs(channel_symbol(printer->scope, step->target).text, out);
	else
		fprintf(out, "%zu", printer->scope->first_mutex + step->target);
	if (step->yields)
		fprintf(out, ", %u", MIN(step->yields, INT32_MAX));
	fputs(step_is_timed(step) && step->is_arrival ? "); arrive();" : ");", out);
}

/* A line an activation. */
static void print_in_order(const struct printer *printer, const step_vec *steps)
{
	vec_each(step, steps) {
		if (step == steps->at || step_waits(step))
			start_line(printer);
		else
			fputc(' ', printer->out);
		if (step->units) {
			print_units(printer, step);
			fputc(' ', printer->out);
		}
		print_step(printer, step, NULL);
	}
}

static bool time_varies(const step_vec *steps, size_t place, size_t pattern)
{
	for (size_t i = place; step_has_time(&steps->at[place]) && i < steps->len; i += pattern) {
		if (step_us(&steps->at[i]) != step_us(&steps->at[place]))
			return true;
	}
	return false;
}

static void print_times(const struct printer *printer, const step_vec *steps, size_t place,
			size_t pattern)
{
	start_line(printer);
	fprintf(printer->out, "static const int64_t us%zu[] = {", place);
	for (size_t i = place, turn = 0; i < steps->len; i += pattern, turn++) {
		if (turn % NUMBERS_IN_A_LINE == 0)
			start_line(printer);
		fprintf(printer->out, "%c%" PRId64 ",", turn % NUMBERS_IN_A_LINE ? ' ' : '\t',
			step_us(&steps->at[i]));
	}
	start_line(printer);
	fputs("};", printer->out);
}

/* The pattern stands once, and a table has each time that changes from turn to turn. */
static void print_as_loop(struct printer printer, const step_vec *steps, size_t pattern)
{
	for (size_t place = 0; place < pattern; place++) {
		if (time_varies(steps, place, pattern))
			print_times(&printer, steps, place, pattern);
	}
	start_line(&printer);
	fprintf(printer.out, "for (int i = 0; i < %zu; i++) {", steps->len / pattern);
	printer.depth++;
	for (size_t place = 0; place < pattern; place++) {
		AUTO_FREE char *time =
			time_varies(steps, place, pattern) ? must_printf("us%zu[i]", place) : NULL;
		size_t between = turns_between_units(steps, place, pattern);

		start_line(&printer);
		if (steps->at[place].units && between > 1)
			fprintf(printer.out, "if (i %% %zu == 0) ", between);
		if (steps->at[place].units) {
			print_units(&printer, &steps->at[place]);
			start_line(&printer);
		}
		print_step(&printer, &steps->at[place], time);
	}
	printer.depth--;
	start_line(&printer);
	fputc('}', printer.out);
}

static void print_steps(struct printer printer, const step_vec *steps)
{
	size_t pattern = find_pattern(steps);

	if (pattern && pattern < steps->len)
		print_as_loop(printer, steps, pattern);
	else
		print_in_order(&printer, steps);
}

static void print_distribution(FILE *out, const struct task *task)
{
	const struct step *drawn = NULL;

	task_each_step(step, task)
		drawn = step->is_drawn ? step : drawn;
	if (!drawn)
		return;
	fputs("\n\tstatic const struct quantile work_us[] = {", out);
	for (size_t i = 0; i < WORK_STRATA; i++)
		fprintf(out, "%s{ %g, %.2f },", i % (WORK_STRATA / 2) ? " " : "\n\t\t",
			work_strata_ends[i] / 1e3, task->work_factors[i] * drawn->ns / NS_PER_US);
	fputs("\n\t};", out);
}

/* spawn() has played its first step. */
static void print_life(struct printer printer, const step_vec *steps)
{
	if (steps->at[0].units) {
		start_line(&printer);
		print_units(&printer, steps->at);
	}
	print_steps(printer, &(step_vec){ .at = steps->at + 1, .len = steps->len - 1 });
}

void print_task_function(FILE *out, const struct scope *scope, size_t number)
{
	const struct task *task = &scope->component->tasks.at[number];
	const phase_vec *phases = &task->phases;

	fprintf(out, "static void %s(void)\n{", task_symbol(scope, number).text);
	print_distribution(out, task);
	vec_each(phase, phases) {
		bool is_block = phases->len > 1 || phase->repeats > 1;

		if (is_block)
			fprintf(out, "\n\tfor (int64_t turn = 0; turn < %" PRIu64 "; turn++) {",
				phase->repeats);
		(task->is_born ? print_life : print_steps)(
			(struct printer){ out, scope, 1 + is_block }, &phase->steps);
		if (is_block)
			fputs("\n\t}", out);
	}
	fputs("\n}\n", out);
}
