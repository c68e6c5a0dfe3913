// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "core/text.h"
#include "replay/json_file.h"
#include "replay/setting_file.h"
#include "replay/threads.h"

enum {
	OPT_TID = OPT_FIRST_OWN,
	OPT_CHILDREN,
	OPT_DRY_RUN
};

static const struct option long_options[] = { { "tgid", required_argument, NULL, 'p' },
					      { "pid", required_argument, NULL, 'p' },
					      { "tid", required_argument, NULL, OPT_TID },
					      { "children", no_argument, NULL, OPT_CHILDREN },
					      { "dry-run", no_argument, NULL, OPT_DRY_RUN },
					      { 0 } };

struct thread_change {
	struct live_thread thread;
	struct thread_params wanted, before; /* each names only what changes */
};

struct application {
	index_vec tgids, tids;
	bool children, dry_run;
	struct setting setting;
	live_thread_vec threads;
	VEC(struct thread_change) changes;
};

static void application_deinit(struct application *application)
{
	vec_free(&application->tgids);
	vec_free(&application->tids);
	setting_deinit(&application->setting);
	vec_free(&application->threads);
	vec_free(&application->changes);
}

static struct error *handle_option(void *context, int key, const char *value)
{
	struct application *application = context;

	application->children |= key == OPT_CHILDREN;
	application->dry_run |= key == OPT_DRY_RUN;
	if (key == OPT_TID)
		return parse_ids("--tid", value, &application->tids);
	return key == 'p' ? parse_ids("--tgid", value, &application->tgids) : NULL;
}

static struct error *list_threads(struct application *application)
{
	live_thread_vec *threads = &application->threads;

	vec_each(tgid, &application->tgids) {
		size_t first = threads->len;

		threads_list(threads, (pid_t)*tgid, application->children);
		if (first == threads->len)
			return error_new("there is no process %u", *tgid);
		if (threads->at[first].tid != (pid_t)*tgid)
			return error_coded(ERROR_NOT_A_PROCESS, "%u is a thread of process %d",
					   *tgid, threads->at[first].tid);
	}
	vec_each(tid, &application->tids) {
		struct live_thread thread = { (pid_t)*tid, (pid_t)*tid };
		AUTO_FREE char *name = thread_read_file(&thread, "comm");

		if (!name)
			return error_new("there is no thread %u", *tid);
		snprintf(vec_push(threads, thread)->name, sizeof(thread.name), "%s", name);
	}
	return NULL;
}

/* The kernel does not say whether a slice is the default one, but this process can ask for that. */
static int64_t default_slice_ns(void)
{
	struct thread_params own = { .has_policy = true, .has_slice = true };

	error_free(params_apply(&own, 0, ""));
	params_read(0, &own);
	return own.slice_ns;
}

static struct error *plan(struct application *application)
{
	static const played_task_vec by_name;
	int64_t usual_slice_ns = default_slice_ns();

	vec_each(group, &application->setting.groups) {
		bool is_found = false;

		vec_each(thread, &application->threads)
			is_found |= group_has_thread(group->name, &by_name, thread->name);
		if (!is_found)
			return error_new(
				"no thread's name starts with '%s', so nothing was changed",
				group->name);
	}
	vec_each(thread, &application->threads) {
		struct thread_change change = {
			*thread, params_for_thread(&application->setting, &by_name, thread->name)
		};
		struct thread_params *before = &change.before, *wanted = &change.wanted;

		if (!params_read(thread->tid, before))
			continue;
		if ((wanted->has_nice || wanted->has_slice) && !wanted->has_policy &&
		    !policy_is_fair(before->policy))
			notify(&terminal, NOTICE_NOTE,
			       "thread %d (%s) is %s, and has no nice value or slice", thread->tid,
			       thread->name, policy_name(before->policy));
		before->slice_ns = before->slice_ns == usual_slice_ns ? 0 : before->slice_ns;
		*wanted = params_missing(wanted, before);
		if (wanted->has_policy && before->policy == POLICY_DEADLINE)
			return error_new(
				"thread %d (%s) is SCHED_DEADLINE, which could not be restored, so nothing was changed",
				thread->tid, thread->name);
		before->has_policy = wanted->has_policy;
		before->has_nice = wanted->has_nice;
		before->has_slice = wanted->has_slice;
		before->has_cpus = wanted->has_cpus;
		if (params_name_any(wanted))
			vec_push(&application->changes, change);
	}
	return NULL;
}

/*
 * Without privileges a thread can be given a lower priority, but not its old one back. So that
 * comes last, once all that the kernel might refuse has been set.
 */
static struct thread_params part_of(const struct thread_change *change, bool lowering)
{
	struct thread_params part = change->wanted;

	part.has_nice &= (part.nice > change->before.nice) == lowering;
	part.has_policy &= (part.policy == SCHED_IDLE ||
			    policy_is_realtime(change->before.policy)) == lowering;
	part.has_cpus &= !lowering;
	return part;
}

static struct error *change_threads(const struct application *application, const char *name)
{
	vec_each(change, &application->changes) {
		if (setpriority(PRIO_PROCESS, change->thread.tid, change->before.nice) < 0 &&
		    errno != ESRCH)
			return error_os(errno, "cannot change thread %d (%s)", change->thread.tid,
					change->thread.name);
	}
	for (int lowering = 0; lowering < 2; lowering++) {
		vec_each(change, &application->changes) {
			struct thread_params part = part_of(change, lowering);

			TRY(params_apply(&part, change->thread.tid, name));
		}
	}
	return NULL;
}

/* Debian 12's chrt cannot set a slice. */
static void print_commands(const struct application *application, bool undoing)
{
	AUTO_FREE char *self = shell_quote(program_invocation_name);

	vec_each(change, &application->changes) {
		struct thread_params params = undoing ? change->before : change->wanted;
		AUTO_FREE char *tid = must_printf("%d", change->thread.tid);

		params.has_slice = false;
		params_print_commands(stdout, undoing ? "" : "# ", &params, tid);
		if (change->wanted.has_slice)
			printf("%secho '{\"slice_ns\": %" PRId64
			       "}' | %s apply - --tid %s >/dev/null\n",
			       undoing ? "" : "# ", params.slice_ns, self, tid);
	}
}

static struct error *apply(struct application *application, const char *path)
{
	struct error *error = NULL;
	sigset_t signals;

	TRY(setting_file_read(&application->setting, path));
	TRY(list_threads(application));
	TRY(plan(application));
	signals = hold_signals();
	if (application->dry_run) {
		puts("# It would do as these do:");
		print_commands(application, false);
	} else {
		error = change_threads(application, json_file_name(path));
	}
	for (size_t i = 0; error && i < application->changes.len; i++)
		error_free(params_apply(&application->changes.at[i].before,
					application->changes.at[i].thread.tid, ""));
	if (!error) {
		printf("# %s %zu of %zu threads. To undo that:\n",
		       application->dry_run ? "It would change" : "Changed",
		       application->changes.len, application->threads.len);
		print_commands(application, true);
	}
	error = error ? error_prefix(error, "nothing was changed") : output_flush_stdout();
	restore_signals(&signals);
	return error;
}

static enum exit_status run(int argc, char **argv)
{
	CLEANUP(application_deinit) struct application application = { 0 };
	struct error *error =
		options_parse(argc, argv, "p:", long_options, handle_option, &application);

	error = error ?: options_expect_operands(argc, argv, 1, 1, "a settings file");
	if (!error && !application.tgids.len && !application.tids.len)
		error = error_new("name a process with --tgid");
	return error ? terminal_usage(&apply_command, error)
		     : terminal_finish(apply(&application, argv[optind]));
}

const struct command apply_command = {
	.name = "apply",
	.summary = "set what advise found on a running process",
	.help = "Usage: wlsynth apply FILE --tgid N[,N...] [--children] [--dry-run]\n"
		"\n"
		"Gives each thread the parameters of a settings file, by the start of its name, and\n"
		"prints the commands that undo that. If the kernel refuses any part, nothing changes.\n"
		"\n"
		"  -p, --tgid N[,N...]  every thread of these processes; --pid is the same\n"
		"  --tid N[,N...]       these threads\n"
		"  --children           and the processes' descendants\n"
		"  --dry-run            only say what it would do\n",
	.run = run,
};
