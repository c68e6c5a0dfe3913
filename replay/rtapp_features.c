// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/rtapp_features.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"
#include "replay/process.h"
#include "replay/threads.h"

#define TASK_NAME "probe"
#define POLL_NS (20 * NS_PER_MS)
#define START_PATIENCE_NS (5 * NS_PER_S)
#define END_PATIENCE_NS (300 * NS_PER_MS)

enum {
	EXIT_INVALID_CONFIG = 2
};

static char *file_text(const char *global, const char *task_keys, const char *events)
{
	return must_printf("{\"global\": %s, \"tasks\": {\"" TASK_NAME
			   "\": {%s \"loop\": 1, \"phases\": {\"0\": {%s \"run\": 0}}}}}\n",
			   global, task_keys, events);
}

/* rt-app skips a key that it does not know, so only one that knows a key refuses a wrong value. */
static struct error *refuses(const struct rtapp_probe *probe, const char *task_keys,
			     const char *events, bool *is_refused)
{
	AUTO_FREE char *text = file_text(json_compact(probe->global), task_keys, events);
	int status = 0;

	TRY(rtapp_play_text(probe->program, text, &status));
	*is_refused = status == EXIT_INVALID_CONFIG;
	return !status || *is_refused ? NULL : error_not_rtapp(probe->program);
}

/* No file can be made in /proc. */
static struct error *find_logging(const char *program, bool *opens_logs)
{
	AUTO_FREE char *text = file_text(
		"{\"calibration\": 1, \"lock_pages\": false, \"log_size\": 0, \"logdir\": \"/proc\"}",
		"", "");
	int status = 0;

	TRY(rtapp_play_text(program, text, &status));
	*opens_logs = status != 0;
	return NULL;
}

/* That of the last of `count` threads, once it has been given one; otherwise NULL. */
static char *last_thread_name(pid_t pid, size_t count)
{
	AUTO_VEC live_thread_vec threads = { 0 };

	threads_list(&threads, pid, false);
	return threads.len == count + 1 && text_starts_with(vec_last(&threads)->name, TASK_NAME)
		       ? must_strdup(vec_last(&threads)->name)
		       : NULL;
}

/* Ends it while two threads wait for one signal. SIGTERM does what the end of `duration` does. */
static struct error *watch_threads(const struct rtapp_probe *probe, struct rtapp_features *features)
{
	AUTO_FREE char *text = file_text(json_compact(probe->global), "\"instance\": 2,",
					 "\"suspend\": \"" TASK_NAME "\",");
	CLEANUP(close_fd) int null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	CLEANUP(close_fd) int fd = -1;
	AUTO_FREE char *path = NULL, *name = NULL;
	AUTO_FREE char **environment = rtapp_environment();
	int64_t deadline_ns = monotonic_ns() + START_PATIENCE_NS;
	struct process rtapp = { 0 };

	TRY(file_temporary(&fd));
	TRY(file_write_temporary(fd, text, strlen(text)));
	path = inherited_path(fd);
	TRY(process_start(&rtapp, &(struct process_options){
					  .argv = (char *[]){ (char *)probe->program, path, NULL },
					  .environment = environment,
					  .output_fd = null_fd }));
	while (!process_wait(&rtapp, POLL_NS) && !name && monotonic_ns() < deadline_ns)
		name = last_thread_name(rtapp.pid, 2);
	if (!rtapp.ended)
		kill(rtapp.pid, SIGTERM);
	features->hangs_on_shared_signal = !process_wait(&rtapp, END_PATIENCE_NS);
	features->numbers_threads = name && strcmp(name, TASK_NAME) != 0;
	process_end(&rtapp, 0);
	return name ? NULL : error_not_rtapp(probe->program);
}

struct error *rtapp_find_features(const struct rtapp_probe *probe, struct rtapp_features *features)
{
	bool refuses_batch = false;

	*features = (struct rtapp_features){ 0 };
	TRY(refuses(probe, "\"policy\": \"SCHED_BATCH\",", "", &refuses_batch));
	features->has_batch = !refuses_batch;
	TRY(refuses(probe, "", "\"sem_post\": 0,", &features->has_semaphores));
	TRY(refuses(probe, "\"util_min\": 2000,", "", &features->has_clamps));
	return find_logging(probe->program, &features->opens_logs)
		       ?: watch_threads(probe, features);
}
