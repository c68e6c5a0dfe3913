// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/round.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "replay/foreign_load.h"
#include "replay/quota.h"
#include "replay/sched_ext.h"

#define COMMAND_POLL_NS (200 * NS_PER_MS)
#define SCHEDULER_POLL_NS (20 * NS_PER_MS)
/* For a command to load a scheduler: if nothing says that it will, and if something does. */
#define SCHEDULER_CHANCE_NS (5 * NS_PER_S)
#define SCHEDULER_PATIENCE_NS (60 * NS_PER_S)

struct round {
	struct rounds *rounds;
	const struct play_options *options;
	const struct setting *setting;
	struct watchdog watchdog;
	struct quota quota;
	struct process before, beside;
	struct sched_ext_state at_start; /* before the commands */
	struct sched_ext_state played_under;
	struct outcome outcome;
};

void rounds_deinit(struct rounds *rounds)
{
	player_deinit(&rounds->player);
	vec_free(&rounds->commands);
}

static struct error *start_command(const struct round *round, const char *command,
				   struct process *process)
{
	notify(round->options->notifier, NOTICE_PROGRESS, "%s", "");
	return process_start(process,
			     &(struct process_options){
				     .argv = (char *[]){ "/bin/sh", "-c", (char *)command, NULL },
				     .output_fd = round->options->command_output_fd,
				     .watchdog_fd = round->watchdog.fd,
				     .own_group = true });
}

/* Gives up once there have been more than `stops_ignored` requests to stop. */
static struct error *run_command(const struct round *round, const char *command, int stops_ignored,
				 struct process *process)
{
	AUTO_FREE char *ending = NULL;

	if (!command)
		return NULL;
	TRY(start_command(round, command, process));
	while (!process_wait(process, COMMAND_POLL_NS)) {
		if (*round->options->stop > stops_ignored)
			return error_new("interrupted");
		if (process_wants_terminal(process))
			return error_new("'%s' wants the terminal, which it cannot have", command);
	}
	ending = process_describe_end(process);
	return process->status ? error_new("'%s' %s", command, ending) : NULL;
}

static struct error *check_beside(struct round *round)
{
	const char *command = round->setting->beside;
	AUTO_FREE char *ending = NULL;

	if (command && process_wants_terminal(&round->beside))
		return error_new("'%s' wants the terminal, which it cannot have", command);
	if (!command || process_is_alive(&round->beside))
		return NULL;
	ending = process_describe_end(&round->beside);
	return error_new("'%s' was to run beside the replay, but %s before that ended", command,
			 ending);
}

static struct known_command *find_known(struct rounds *rounds, const char *command)
{
	vec_each(known, &rounds->commands) {
		if (strcmp(known->command, command) == 0)
			return known;
	}
	return NULL;
}

/* Nothing tells a scheduler from another command but its attaching, so the first round waits to
 * see. */
static struct error *await_scheduler(struct round *round)
{
	const char *command = round->setting->beside
				      ?: process_is_alive(&round->before) ? round->setting->before
									  : NULL;
	struct known_command *known = command ? find_known(round->rounds, command) : NULL;
	struct sched_ext_state *now = &round->played_under;
	int64_t start_ns = monotonic_ns();
	bool is_possible = command && round->at_start.is_supported && !round->at_start.is_enabled &&
			   (!known || known->loads_scheduler);

	while ((*now = sched_ext_now()).is_changing ||
	       (is_possible && !now->is_enabled && now->starts == round->at_start.starts)) {
		bool is_expected = known || now->is_changing ||
				   process_uses_bpf(round->beside.pid ?: round->before.pid);

		if (monotonic_ns() - start_ns >
		    (is_expected ? SCHEDULER_PATIENCE_NS : SCHEDULER_CHANCE_NS))
			break;
		if (*round->options->stop)
			return error_new("interrupted");
		TRY(check_beside(round));
		notify(round->options->notifier, NOTICE_PROGRESS,
		       "waiting for a sched_ext scheduler");
		nanosleep(&(struct timespec){ .tv_nsec = SCHEDULER_POLL_NS }, NULL);
	}
	if (command && !known)
		vec_push(&round->rounds->commands, { command, is_possible && now->is_enabled });
	if (!now->is_enabled && now->starts != round->at_start.starts)
		return error_new(
			"the sched_ext scheduler of '%s' was ejected as it started; see dmesg",
			round->setting->name);
	if (known && is_possible && !now->is_enabled)
		return error_new("'%s' loaded no sched_ext scheduler this time", command);
	return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): once more, under a scheduler that is then in place. */
static struct error *play(struct round *round)
{
	const struct play_options *options = round->options;
	struct supervision supervision = { round->setting,
					   &round->rounds->player.tasks,
					   options->warm_up_ns,
					   options->duration_ns,
					   .cgroup_fd = round->quota.procs_fd,
					   .beside = round->beside.pid,
					   .watchdog_fd = round->watchdog.fd,
					   .stop = options->stop,
					   .notifier = options->notifier,
					   .activity = round->rounds->activity,
					   .later_ns = round->rounds->later_ns };
	struct error *error = player_play(&round->rounds->player, &supervision, &round->outcome);
	struct sched_ext_state *before = &round->played_under, now = sched_ext_now();
	struct known_command *known = find_known(round->rounds, round->setting->beside ?: round->setting->before ?: "");

	if (now.starts == before->starts && now.is_enabled == before->is_enabled)
		return error ?: check_beside(round);
	error_free(error);
	if (before->is_enabled || !now.is_enabled)
		return error_new(
			"the sched_ext scheduler of '%s' was ejected or restarted during a round; see dmesg",
			round->setting->name);
	if (!known)
		return error_new(
			"something loaded the sched_ext scheduler %s during a round of '%s'",
			now.name, round->setting->name);
	/* It came later than it was waited for. */
	known->loads_scheduler = true;
	*before = now;
	vec_free(&round->outcome.groups);
	return play(round);
}

static struct error *set_up_and_play(struct round *round)
{
	struct error *error = run_command(round, round->setting->before, 0, &round->before);

	if (!round->before.ended)
		process_end(&round->before, COMMAND_PATIENCE_NS);
	TRY(error);
	if (round->setting->quota)
		TRY(quota_make(&round->quota, round->setting->quota));
	if (round->setting->beside)
		TRY(start_command(round, round->setting->beside, &round->beside));
	TRY(await_scheduler(round));
	TRY(play(round));
	if (round->setting->quota)
		round->outcome.score.throttled_share = quota_throttled_share(&round->quota);
	return NULL;
}

/* In the watchdog, once this process has been killed. */
static void restore_machine(const void *context)
{
	const struct round *round = context;

	quota_remove(&round->quota);
	if (round->setting->after)
		execl("/bin/sh", "sh", "-c", round->setting->after, NULL);
}

/* The `after` command runs whatever has failed, since `before` may have changed the machine. */
static struct error *play_and_restore(struct round *round)
{
	const struct play_options *options = round->options;
	AUTO_VEC index_vec inherited = { 0 };
	struct process after = { 0 };
	struct error *error, *after_error;

	process_list_children(&inherited);
	error = set_up_and_play(round);
	process_end(&round->beside, COMMAND_PATIENCE_NS);
	after_error = run_command(round, round->setting->after, MAX(*options->stop, 1), &after);
	process_end(&after, COMMAND_PATIENCE_NS);
	process_end(&round->before, COMMAND_PATIENCE_NS);
	process_end_orphans(&inherited, COMMAND_PATIENCE_NS);
	quota_remove(&round->quota);
	if (error && after_error) {
		notify(options->notifier, NOTICE_WARNING, "%s", after_error->message);
		error_free(after_error);
	}
	return error ?: after_error;
}

static struct error *add_round(struct round *round, const struct cpu_reading *first,
			       struct setting_result *result)
{
	const struct thread_params *all = &round->setting->all;
	struct cpu_reading last = cpu_reading_now();
	struct foreign_load load = foreign_load_between(first, &last);
	struct score *score = &round->outcome.score;
	struct utsname system = { 0 };

	if (result->scheduler && strcmp(result->scheduler, round->played_under.name) != 0)
		return error_new("the scheduler of '%s' changed from %s to %s between rounds",
				 round->setting->name, result->scheduler, round->played_under.name);
	uname(&system);
	result->scheduler = result->scheduler ?: must_strdup(round->played_under.name);
	result->kernel = result->kernel ?: must_strdup(system.release);
	result->cpus = all->has_cpus ? (uint32_t)CPU_COUNT(&all->cpus) : load.cpus;
	/* Nothing waits for a C file's short-lived processes, so their time would pass for
	 * another's. */
	score->foreign_share = round->rounds->player.reproducer.starts_processes
				       ? 0
				       : ratio(load.tasks + load.stolen, load.cpus);
	score->load = round->setting->load;
	setting_result_add(result, score, &round->outcome.groups);
	return NULL;
}

struct error *round_play(struct rounds *rounds, const struct setting *setting,
			 struct setting_result *result)
{
	struct round round = { rounds, rounds->player.options, setting,
			       .at_start = sched_ext_now() };
	struct cpu_reading first = cpu_reading_now();
	struct error *error = *round.options->stop ? error_new("interrupted") : NULL;

	if (setting->quota)
		quota_init(&round.quota);
	if (!error && (setting->beside || setting->before || setting->after || setting->quota ||
		       !round.options->file))
		error = watchdog_start(&round.watchdog, restore_machine, &round);
	error = error ?: play_and_restore(&round);
	watchdog_stop(&round.watchdog);
	error = error ?: add_round(&round, &first, result);
	vec_free(&round.outcome.groups);
	return error;
}

bool round_was_overloaded(const struct error *error)
{
	return error->code == ERROR_OVERLOADED || error->code == ERROR_NOTHING_SCORED ||
	       error->code == ERROR_PROGRAM_HUNG;
}

void round_shuffle(index_vec *order)
{
	int64_t seed = monotonic_ns();
	unsigned short random[3] = { seed >> 32, seed >> 16, seed };

	for (size_t i = 1; i < order->len; i++) {
		size_t other = (size_t)(erand48(random) * (double)(i + 1));

		SWAP(order->at[i], order->at[other]);
	}
}
