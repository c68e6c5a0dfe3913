// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/c/writer.h"

#include <inttypes.h>
#include <math.h>

#include "core/text.h"
#include "emit/c/source.h"
#include "emit/provenance.h"
#include "reproducer/text.h"

static const char preface[] =
	"/*\n"
	" * A stand-in for a traced program, for testing schedulers. Its threads work, wait and wake each other as\n"
	" * the program's did, and it prints how fast that went:  cc -O2 -pthread app.c && ./a.out\n"
	" * wlsynth wrote it, and claims no rights in it.\n";

enum {
	LEAST_HANG_US = 250000,	  /* a shorter silence may be the host's doing */
	MESSAGES_IN_SOCKET = 200, /* that surely fit */
	MOST_SHARES = 1 << 18	  /* the kernel's limit */
};

enum mechanism {
	FUTEX,
	CONDITION,
	PIPE,
	SOCKET,
	EVENTFD,
	NEW_THREAD,
	NEW_PROCESS
};

struct file {
	FILE *out;
	const struct program *program;
	const struct file_settings *settings;
	const struct task_name *names;
	bool *is_used; /* by queue */
	bool has_processes, has_born_processes;
};

static enum mechanism mechanism_of(const struct program *program, const struct queue *queue)
{
	const struct task *reader = &program->tasks.at[queue->task];
	uint32_t tokens =
		queue->credit == NONE ? queue->tokens : program->queues.at[queue->credit].tokens;

	if (reader->is_born && !queue->is_credit)
		return reader->is_process ? NEW_PROCESS : NEW_THREAD;
	/* A socket or an eventfd wakes all its readers for each message, and a pipe only one. */
	if (queue->readers > 1 && !queue->is_polled &&
	    (queue->via == VIA_SOCKET || queue->via == VIA_POLL))
		return PIPE;
	/* All of a loop's requests may come to lie in one queue, and a full one would stop it. */
	if (queue->via == VIA_SOCKET && (queue->is_stream || tokens <= MESSAGES_IN_SOCKET))
		return SOCKET;
	if (queue->via == VIA_SOCKET || queue->via == VIA_PIPE || queue->is_stream)
		return PIPE;
	return queue->via == VIA_POLL ? EVENTFD : queue->is_guarded ? CONDITION : FUTEX;
}

static bool has_descriptors(enum mechanism mechanism)
{
	return mechanism >= PIPE && mechanism <= EVENTFD;
}

static bool is_played(const struct program *program, const struct step *step)
{
	const struct queue *queue =
		step_is_message(step) ? &program->queues.at[step->target] : NULL;

	/* A real pipe holds its writer up by itself. */
	return !queue || !queue->is_credit || !queue->is_stream;
}

/* The traced work includes the system calls that the file will make itself. */
static void make_room_for_messages(const struct program *program, struct task *task, double scale)
{
	double cost_ns = 0;

	task_each_step(step, task) {
		enum mechanism mechanism =
			step_is_message(step) && is_played(program, step)
				? mechanism_of(program, &program->queues.at[step->target])
				: FUTEX;

		if (has_descriptors(mechanism))
			cost_ns += phase_->repeats *
				   (mechanism == SOCKET ? SOCKET_MESSAGE_NS : PIPE_MESSAGE_NS) / 2;
	}
	task_scale(task, STEP_RUN,
		   1 - fmin(ratio(scale * cost_ns, task_sum(task, STEP_RUN)), MOST_PLAYER_SHARE));
}

void rewrite_for_c(struct program *program, const struct file_settings *settings)
{
	AUTO_FREE uint32_t *first_queue = NEW(uint32_t, program->tasks.len);  /* from 1 */
	AUTO_FREE uint32_t *last_reader = NEW(uint32_t, program->queues.len); /* from 1 */

	vec_each(task, &program->tasks) {
		uint32_t number = task - program->tasks.at + 1;

		task_each_step(step, task) {
			if (step->kind != STEP_RECEIVE || last_reader[step->target] == number)
				continue;
			last_reader[step->target] = number;
			program->queues.at[step->target].readers += task->instances;
		}
	}
	vec_each(task, &program->tasks) {
		/* An exact program needs only one queue for each thread. */
		task_each_step(step, task) {
			uint32_t *first =
				program->is_exact && step_is_message(step)
					? &first_queue[program->queues.at[step->target].task]
					: NULL;

			if (first)
				step->target = (*first = *first ?: step->target + 1) - 1;
		}
		make_room_for_messages(program, task, settings->calibration.message_scale ?: 1);
	}
}

static struct c_text queue_symbol(const struct file *file, uint32_t number)
{
	const struct queue *queue = &file->program->queues.at[number];

	return c_symbol(queue->is_credit ? 'r' : 'q', number, file->names[queue->task].text);
}

/* A count that follows CLIENTS. */
static struct c_text per_client(const struct file *file, uint32_t count, bool follows)
{
	struct c_text text;

	snprintf(text.text, sizeof(text.text),
		 follows && file->program->unit.clients ? "PER_CLIENTS(%u)" : "%u", count);
	return text;
}

/* Of those that a unit may have to wait for. In an open loop, none is owed while an arrival is
 * awaited. */
static double longest_step_ns(const struct program *program)
{
	bool is_open = program->unit.loop == LOOP_OPEN;
	double longest_ns = 0;

	vec_each(task, &program->tasks) {
		bool feeds_units =
			is_open || task_has(task, STEP_DONE) || task_has(task, STEP_SEND);

		task_each_step(step, task) {
			if (feeds_units && (step->kind == STEP_RUN || step->kind == STEP_IO ||
					    (!is_open && step_is_timed(step))))
				longest_ns = fmax(longest_ns, step->amount);
		}
	}
	return longest_ns;
}

static void print_numbers(const struct file *file)
{
	const struct program *program = file->program;
	const struct program_unit *unit = &program->unit;
	uint32_t counting[2] = { 0 };

	vec_each(task, &program->tasks)
		counting[task->is_per_client] +=
			task_has(task, STEP_DONE) ? task->is_born ? 1 : task->instances : 0;
	fprintf(file->out, "#define UNIT \"%s\" /* in %s loop */\n", unit->name,
		unit->loop == LOOP_OPEN ? "an open" : "a closed");
	if (unit->loop == LOOP_CLOSED)
		fprintf(file->out, "#define CLIENTS %u\n", unit->clients);
	fprintf(file->out,
		"#define LOAD 1.0 /* arrivals come so many times as often */\n"
		"#define WORK_FACTOR 1.0\n"
		"#define SECONDS %d\n"
		"#define TURN_NS %.5g /* of the loop that does the work; 0 to time it at the start */\n"
		"\n/* These follow from the trace, and from the tables below. */\n"
		"#define TRACED_PER_S %.2f\n"
		"#define PATIENCE_US (%d + %.0f * WORK_FACTOR / (load < 1 ? load : 1)) /* for a unit, before it has hung */\n",
		file->settings->duration_s,
		file->settings->calibration.true_ns_per_loop
			?: file->settings->calibration.ns_per_loop,
		unit->per_s, LEAST_HANG_US, longest_step_ns(program) / NS_PER_US);
	if (unit->clients)
		fprintf(file->out, "#define PER_CLIENTS(count) (((count) * CLIENTS + %u) / %u)\n",
			unit->clients - 1, unit->clients);
	if (unit->loop == LOOP_CLOSED)
		fprintf(file->out, "#define THINK_US %.1f\n#define COUNTING_THREADS %u + %s\n",
			unit->think_ns / NS_PER_US, counting[0],
			per_client(file, counting[1], true).text);
	fprintf(file->out,
		"enum { IS_OPEN_LOOP = %d, IS_PERIODIC = %d, HAS_LATENCY = %d, HAS_PROCESSES = %d, HAS_BORN_PROCESSES = %d };\n",
		unit->loop == LOOP_OPEN, unit->is_periodic, unit->has_latency, file->has_processes,
		file->has_born_processes);
}

static void print_locks(const struct file *file)
{
	struct c_lines lines = { file->out };

	fputs("/* By lock: for how long a waiter spins before it blocks. */\n", file->out);
	lines.column = fprintf(file->out, "static const double spin_us[] = {");
	vec_each(lock, &file->program->locks) {
		AUTO_FREE char *word = must_printf("%.1f,", lock->spin_ns / NS_PER_US);

		c_lines_add(&lines, word);
	}
	c_lines_add(&lines, "};\n");
}

/*
 * How many requests may be at this queue at once, if others share its clients; otherwise 0. Without
 * that limit, a server that lost its CPU would soon hold all the requests, and stop the rest.
 */
static uint32_t count_connections(const struct program *program, const struct queue *queue)
{
	const struct queue *credit =
		queue->credit == NONE ? NULL : &program->queues.at[queue->credit];
	double own_per_s = program->tasks.at[queue->task].visits_per_s, all_per_s = 0;

	if (!credit || queue->is_stream || !queue->shares_credit)
		return 0;
	vec_each(other, &program->queues)
		all_per_s += other->credit == queue->credit
				     ? program->tasks.at[other->task].visits_per_s
				     : 0;
	return MAX(lround(credit->tokens * ratio(own_per_s, all_per_s)), 1);
}

static void print_queues(const struct file *file)
{
	static const char *const mechanisms[] = { "FUTEX",   "CONDITION",  "PIPE",	 "SOCKET",
						  "EVENTFD", "NEW_THREAD", "NEW_PROCESS" };
	const struct program *program = file->program;
	struct c_lines lines = { file->out };

	fputs("/* A task reads its q, and answers each message on its r. */\n", file->out);
	lines.column = fprintf(file->out, "enum {");
	for (uint32_t i = 0; i < program->queues.len; i++) {
		AUTO_FREE char *word =
			file->is_used[i] ? must_printf("%s,", queue_symbol(file, i).text) : NULL;

		if (word)
			c_lines_add(&lines, word);
	}
	c_lines_add(&lines, "};");
	fputs("\nstatic const struct queue queues[] = {\n", file->out);
	for (uint32_t i = 0; i < program->queues.len; i++) {
		const struct queue *queue = &program->queues.at[i];
		enum mechanism mechanism = mechanism_of(program, queue);

		if (!file->is_used[i])
			continue;
		fprintf(file->out, "\t[%s] = { .mechanism = %s", queue_symbol(file, i).text,
			mechanisms[mechanism]);
		if (queue->initial && queue->is_per_client && program->unit.clients)
			fprintf(file->out, ", .initial = PER_CLIENTS(%u) - %d", queue->tokens,
				(int)(queue->tokens - queue->initial));
		else if (queue->initial)
			fprintf(file->out, ", .initial = %u", queue->initial);
		if (count_connections(program, queue))
			fprintf(file->out, ", .connections = %s,\n\t\t.replies = %s",
				per_client(file, count_connections(program, queue),
					   program->queues.at[queue->credit].is_per_client)
					.text,
				queue_symbol(file, queue->credit).text);
		if (queue->is_stream)
			fprintf(file->out, ", .capacity = %u", queue->tokens);
		if (mechanism >= NEW_THREAD)
			fprintf(file->out, ", .task = %u", queue->task);
		fprintf(file->out, "%s%s },\n",
			queue->is_polled && has_descriptors(mechanism) ? ", .by_epoll = true" : "",
			queue->carries_units ? ", .carries_units = true" : "");
	}
	fputs("};\n", file->out);
}

/* The caller frees it. */
static char *step_text(const struct file *file, const struct step *step)
{
	static const char *const actions[] = {
		[STEP_RUN] = "WORK",	    [STEP_SLEEP] = "SLEEP",	[STEP_IO] = "IO",
		[STEP_TICK] = "TICK",	    [STEP_PACE] = "PACE",	[STEP_YIELD] = "YIELD",
		[STEP_RECEIVE] = "RECEIVE", [STEP_SEND] = "SEND",	[STEP_LOCK] = "LOCK",
		[STEP_UNLOCK] = "UNLOCK",   [STEP_BARRIER] = "BARRIER", [STEP_DONE] = "DONE"
	};
	const char *action = actions[step->kind];
	double us = step->amount / NS_PER_US;

	if (step_is_message(step))
		return must_printf("{%s, %s},", step->is_arrival ? "ISSUE" : action,
				   queue_symbol(file, step->target).text);
	if (step->kind == STEP_PACE && file->program->unit.clients)
		return must_printf("{PACE, %.1f * %u / CLIENTS},", us, file->program->unit.clients);
	if (step->kind == STEP_RUN || step_is_timed(step))
		return must_printf("{%s, %.*f},%s", action, us < 100, us,
				   step->is_arrival ? " {ARRIVE, 0}," : "");
	return must_printf("{%s, %.0f},", action,
			   step->kind == STEP_DONE ? step->amount : step->target);
}

/* A line holds whole visits where it can. */
static void print_phase(const struct file *file, const struct phase *phase, struct c_lines *lines)
{
	AUTO_FREE char *repeat = must_printf("{REPEAT, %" PRIu64 "},", phase->repeats);

	if (phase->repeats > 1)
		c_lines_add(lines, repeat);
	for (size_t first = 0, end = 0; first < phase->steps.len; first = end) {
		AUTO_VEC VEC(char *) words = { 0 };
		size_t length = 0;

		do {
			if (is_played(file->program, &phase->steps.at[end]))
				length += 1 +
					  strlen(*vec_push(&words,
							   step_text(file, &phase->steps.at[end])));
		} while (++end < phase->steps.len && !phase->steps.at[end].begins_visit);
		if (phase->steps.at[first].begins_visit && !c_lines_fit(lines, length))
			c_lines_break(lines);
		vec_each(word, &words) {
			c_lines_add(lines, *word);
			free(*word);
		}
	}
	if (phase->repeats > 1)
		c_lines_add(lines, "{AGAIN, 0},");
}

static void print_steps(const struct file *file, size_t number)
{
	const struct task *task = &file->program->tasks.at[number];
	AUTO_FREE char *about = describe_task(file->program, file->settings, task);
	struct c_lines lines = { file->out };

	c_print_comment(file->out, about);
	lines.column = fprintf(file->out, "static const struct step %s[] = {",
			       c_symbol('t', number, file->names[number].text).text);
	if (task_count_visits(task) > 1)
		c_lines_break(&lines);
	vec_each(phase, &task->phases)
		print_phase(file, phase, &lines);
	c_lines_add(&lines, "{END, 0} };\n");
}

static bool has_own_sched(const struct sched_params *sched)
{
	return sched->policy || sched->priority || sched->runtime_ns || sched->util_min ||
	       sched->util_max < CAPACITY_FULL;
}

static bool is_pinned(const struct file *file, const struct task *task)
{
	return file->settings->keep_affinity && *task->affinity &&
	       task->sched.policy != POLICY_DEADLINE;
}

static void print_task(const struct file *file, size_t number)
{
	const struct task *task = &file->program->tasks.at[number];
	const struct program_group *group = &file->program->groups.at[task->group];
	const struct sched_params *sched = &task->sched;
	FILE *out = file->out;

	fprintf(out, "\t{ %s, %s,%s.threads = %s", c_string(file->names[number].text).text,
		c_symbol('t', number, file->names[number].text).text,
		strchr(c_string(file->names[number].text).text, '\\') ? "\n\t  " : " ",
		per_client(file, task->is_born ? 1 : task->instances, task->is_per_client).text);
	if (file->has_processes)
		fprintf(out, ", .process = %d", (int)group->process);
	if (task->delay_ns >= NS_PER_US || task->shares_clock || task->plays_once || task->is_born)
		fprintf(out, ",\n\t  .delay = %d%s%s%s",
			(int)MIN(task->delay_ns / NS_PER_US, INT32_MAX),
			task->shares_clock ? ", .shares_clock = true" : "",
			task->plays_once ? ", .plays_once = true" : "",
			task->is_born ? ", .is_born = true" : "");
	/* Weights and limits are for fair threads, and some kernels refuse others a group. */
	if (group->cpu_group && !policy_is_realtime(sched->policy))
		fprintf(out, ", .cgroup = %u", group->cpu_group);
	for (size_t at = 0; is_pinned(file, task) && at < strlen(task->affinity); at += 96)
		fprintf(out, "%s\"%.96s\"", at ? "\n\t\t" : ",\n\t  .cpus = ", task->affinity + at);
	if (has_own_sched(sched))
		fprintf(out,
			",\n\t  .sched = { %u /* %s */, %d, %" PRId64 ", %" PRId64 ", %" PRId64
			", %u, %u }",
			sched->policy, policy_name(sched->policy), sched->priority,
			sched->runtime_ns, sched->deadline_ns, sched->period_ns, sched->util_min,
			sched->util_min || sched->util_max < CAPACITY_FULL ? MAX(sched->util_max, 1)
									   : 0);
	fputs(" },\n", out);
}

static void print_cgroups(FILE *out, const cpu_group_vec *cgroups)
{
	fputs("\nstatic const struct cgroup cgroups[] = {\n", out);
	vec_each(cgroup, cgroups)
		fprintf(out,
			"\t{ .parent = %u, .shares = %u, .quota = %" PRId64 ", .period = %" PRId64
			" },\n",
			cgroup->parent, CLAMP(cgroup->shares, 2, MOST_SHARES),
			cgroup->quota_ns / NS_PER_US, MIN(cgroup->period_ns, NS_PER_S) / NS_PER_US);
	fputs("};\n", out);
}

static void note_step(struct file *file, const struct step *step, FILE *features)
{
	static const char *const by_kind[STEP_DONE + 1] = { [STEP_PACE] = "PACE",
							    [STEP_IO] = "IO",
							    [STEP_YIELD] = "YIELDS",
							    [STEP_LOCK] = "LOCKS MUTEXES USAGE",
							    [STEP_BARRIER] = "LOCKS BARRIERS USAGE",
							    [STEP_RECEIVE] = "QUEUES" };
	static const char *const by_mechanism[] = {
		"",	      " CONDITIONS ",	" PIPES ",	 " SOCKETS ",
		" EVENTFDS ", " BIRTHS USAGE ", " BIRTHS USAGE "
	};
	const struct queue *queue =
		step_is_message(step) ? &file->program->queues.at[step->target] : NULL;
	enum mechanism mechanism = queue ? mechanism_of(file->program, queue) : FUTEX;

	fprintf(features, " %s %s ", by_kind[step->kind] ?: "",
		!step->is_arrival ? ""
		: queue		  ? "ISSUES"
				  : "ARRIVES");
	if (!queue || file->is_used[step->target])
		return;
	file->is_used[step->target] = true;
	file->has_born_processes |= mechanism == NEW_PROCESS;
	fprintf(features, "%s %s ", by_mechanism[mechanism], queue->initial ? "CREDITS" : "");
	fprintf(features, " %s ", count_connections(file->program, queue) ? "CONNECTIONS" : "");
	if (has_descriptors(mechanism))
		fprintf(features, " DESCRIPTORS %s %s ", queue->is_polled ? "EPOLL" : "",
			queue->is_stream ? "STREAMS" : "");
}

/* Names the parts of reproducer/ that the program needs. The caller frees the list. */
static char *find_features(struct file *file)
{
	const struct program *program = file->program;
	struct text_buffer features;

	text_buffer_open(&features);
	vec_each(task, &program->tasks) {
		task_each_step(step, task) {
			if (is_played(program, step))
				note_step(file, step, features.out);
		}
		file->has_processes |= program->groups.at[task->group].process != 0;
		fprintf(features.out, " %s %s ", has_own_sched(&task->sched) ? "SCHED" : "",
			is_pinned(file, task) ? "CPUS" : "");
	}
	file->has_processes |= file->has_born_processes;
	if (program->queues.len > USUAL_OPEN_FILES / 3)
		fputs(" MANY_FILES ", features.out);
	fprintf(features.out, " %s %s %s %s ",
		program->unit.loop == LOOP_OPEN ? "ARRIVALS" : "DONE",
		program->unit.is_periodic ? "PERIODS" : "", file->has_processes ? "PROCESSES" : "",
		program->cpu_groups.len ? "CGROUPS" : "");
	return text_buffer_take(&features);
}

char *write_c(const struct program *program, const struct file_settings *settings)
{
	AUTO_FREE struct task_name *names = name_tasks(program, settings);
	AUTO_FREE bool *is_used = NEW(bool, program->queues.len);
	CLEANUP(json_release) json_object *provenance = provenance_record(program, settings, names);
	struct file file = { NULL, program, settings, names, is_used };
	AUTO_FREE char *features = find_features(&file);
	struct text_buffer text;

	text_buffer_open(&text);
	file.out = text.out;
	fprintf(file.out, "%s * made: ", preface);
	c_print_json(file.out, json_compact(provenance));
	fputs("\n */\n", file.out);
	print_numbers(&file);
	c_print_used(file.out, reproducer_interface, features);
	if (strstr(features, " QUEUES "))
		print_queues(&file);
	if (strstr(features, " LOCKS "))
		print_locks(&file);
	for (size_t i = 0; i < program->tasks.len; i++)
		print_steps(&file, i);
	fputs("\nstatic const struct task tasks[] = {\n", file.out);
	for (size_t i = 0; i < program->tasks.len; i++)
		print_task(&file, i);
	fputs("};\n", file.out);
	if (program->cpu_groups.len)
		print_cgroups(file.out, &program->cpu_groups);
	fputc('\n', file.out);
	c_print_used(file.out, reproducer_runtime, features);
	return text_buffer_take(&text);
}
