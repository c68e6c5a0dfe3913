// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/writer.h"

#include <inttypes.h>
#include <math.h>

#include "core/machine.h"
#include "emit/rtapp/global.h"
#include "emit/rtapp/names.h"
#include "sim/scheduler.h"

/* rt-app looks for its end only between events, so no `run` is longer than this. */
static const int64_t LONGEST_RUN_NS = 100 * NS_PER_MS;
/* Unless it takes minutes, and cannot be a loop of its own. */
static const int64_t MOST_PIECES = 1024;

enum event {
	EVENT_RUN,
	EVENT_SLEEP,
	EVENT_TIMER,
	EVENT_SUSPEND,
	EVENT_SIGNAL,
	EVENT_BROADCAST,
	EVENT_SEM_WAIT,
	EVENT_SEM_POST,
	EVENT_BARRIER,
	EVENT_LOCK,
	EVENT_UNLOCK,
	EVENT_COUNT
};

static const char *const event_keys[EVENT_COUNT] = { "run",	"sleep", "timer",    "suspend",
						     "signal",	"broad", "sem_wait", "sem_post",
						     "barrier", "lock",	 "unlock" };

struct writer {
	FILE *out;
	const struct script *script;
	const struct grouping *grouping;
	const struct file_settings *settings;
	struct task_name *names;

	size_t task;
	size_t phases; /* written so far, of the task */
	bool has_timer;
	double run_carry_us;

	json_object *phase;	    /* not written yet */
	uint32_t uses[EVENT_COUNT]; /* in the phase */
};

static void end_phase(struct writer *writer)
{
	if (!writer->phase)
		return;
	fprintf(writer->out, "%s\n\t\"%zu\":%s", writer->phases ? "," : "", writer->phases,
		json_compact(writer->phase));
	writer->phases++;
	json_object_put(writer->phase);
	writer->phase = NULL;
	memset(writer->uses, 0, sizeof(writer->uses));
}

static void start_phase(struct writer *writer, uint64_t repeats)
{
	end_phase(writer);
	writer->phase = json_object_new_object();
	if (repeats > 1)
		json_add_int(writer->phase, "loop", MIN(repeats, INT32_MAX));
}

/* rt-app knows an event by the start of its key, and a key can stand only once in a phase. */
static void add_event(struct writer *writer, enum event event, json_object *value)
{
	char key[32];

	if (!writer->phase)
		start_phase(writer, 1);
	snprintf(key, sizeof(key), writer->uses[event] ? "%s%u" : "%s", event_keys[event],
		 writer->uses[event]);
	writer->uses[event]++;
	json_add(writer->phase, key, value);
}

static json_object *microseconds(int64_t ns)
{
	return json_object_new_int(MIN(ns / NS_PER_US, INT32_MAX));
}

static json_object *numbered(const char *prefix, uint32_t number)
{
	char name[16];

	snprintf(name, sizeof(name), "%s%x", prefix, number);
	return json_object_new_string(name);
}

/* The calibration is a whole number of nanoseconds; the `run` values make up for its rounding. */
static json_object *run_value(struct writer *writer, int64_t ns)
{
	const struct calibration *calibration = &writer->settings->calibration;
	double factor = calibration->true_ns_per_loop
				? calibration->ns_per_loop / calibration->true_ns_per_loop
				: 1;
	double us = ns * factor / NS_PER_US + writer->run_carry_us;

	writer->run_carry_us = us - round(us);
	return json_object_new_int(CLAMP(llround(us), 0, INT32_MAX));
}

static void add_run(struct writer *writer, int64_t ns, bool may_end_phase)
{
	int64_t pieces = (ns + LONGEST_RUN_NS - 1) / LONGEST_RUN_NS;

	if (pieces > 4 && may_end_phase) {
		start_phase(writer, pieces);
		add_event(writer, EVENT_RUN, run_value(writer, ns / pieces));
		end_phase(writer);
		return;
	}
	pieces = MIN(pieces, MOST_PIECES);
	for (int64_t i = 0; i < pieces; i++)
		add_event(writer, EVENT_RUN, run_value(writer, ns / pieces));
}

static void add_timer(struct writer *writer, int64_t ns)
{
	json_object *timer = json_object_new_object();
	bool shared = writer->script->tasks.at[writer->task].instances > 1;

	json_add(timer, "ref",
		 shared ? numbered("t", writer->task) : json_object_new_string("unique"));
	json_add(timer, "period", microseconds(ns));
	/* The mode belongs to the timer, not to the event. */
	if (!writer->has_timer)
		json_add_text(timer, "mode", "absolute");
	writer->has_timer = true;
	add_event(writer, EVENT_TIMER, timer);
}

/* An inbox has its task's name: upstream's `suspend` allows no other. */
static void add_inbox_event(struct writer *writer, size_t task, enum event lossy, enum event queued)
{
	add_event(writer, writer->script->tasks.at[task].queues ? queued : lossy,
		  json_object_new_string(writer->names[task].text));
}

static void add_op(struct writer *writer, const struct op *op, bool may_end_phase)
{
	switch (op->kind) {
	case OP_RUN:
		add_run(writer, op->ns, may_end_phase);
		break;
	case OP_SLEEP:
	case OP_IO:
		add_event(writer, EVENT_SLEEP, microseconds(op->ns));
		break;
	case OP_CLOCK:
		add_timer(writer, op->ns);
		break;
	case OP_AWAIT:
		add_inbox_event(writer, writer->task, EVENT_SUSPEND, EVENT_SEM_WAIT);
		break;
	case OP_POST:
		add_inbox_event(writer, op->target, op->to_all ? EVENT_BROADCAST : EVENT_SIGNAL,
				EVENT_SEM_POST);
		break;
	case OP_MEET:
		add_event(writer, EVENT_BARRIER, numbered("b", op->target));
		break;
		/* `suspend` takes the mutex that has its task's name, and no such name has a slash.
		 */
	case OP_LOCK:
	case OP_UNLOCK:
		add_event(writer, op->kind == OP_LOCK ? EVENT_LOCK : EVENT_UNLOCK,
			  numbered("m/", op->target));
		break;
	}
}

/* What is played once gets a phase for each activation. No phase ends with a lock held: 1.0 would
 * hang. */
static void write_phase(struct writer *writer, const struct phase *phase)
{
	bool locked = false;

	if (phase->repeats > 1)
		start_phase(writer, phase->repeats);
	vec_each(op, &phase->ops) {
		if (phase->repeats == 1 && op_waits(op))
			end_phase(writer);
		add_op(writer, op, phase->repeats == 1 && !locked);
		locked = op->kind == OP_LOCK || (locked && op->kind != OP_UNLOCK);
	}
	end_phase(writer);
}

static void add_sched(json_object *object, const struct writer *writer,
		      const struct sched_params *traced)
{
	struct sched_params sched = dialect_sched(writer->settings->dialect, traced);

	if (sched.policy != POLICY_OTHER || sched.priority ||
	    writer->settings->dialect == DIALECT_UPSTREAM)
		json_add_text(object, "policy", policy_name(sched.policy));
	if (sched.policy == POLICY_DEADLINE) {
		json_add(object, "dl-runtime", microseconds(sched.runtime_ns));
		json_add(object, "dl-deadline", microseconds(sched.deadline_ns));
		json_add(object, "dl-period", microseconds(sched.period_ns));
		return;
	}
	if (sched.priority)
		json_add_int(object, "priority", sched.priority);
	/* Upstream applies nice only along with a slice. */
	if (!policy_is_realtime(sched.policy) && (sched.priority || sched.runtime_ns))
		json_add(object, "dl-runtime",
			 microseconds(MIN(sched.runtime_ns, 100 * NS_PER_MS)
					      ?: default_slice_ns(writer->grouping->summary->trace
									  ->machine.online_cpus)));
	if (sched.util_min)
		json_add_int(object, "util_min", sched.util_min);
	if (sched.util_max < CAPACITY_FULL)
		json_add_int(object, "util_max", sched.util_max);
}

static void add_affinity(json_object *object, const struct thread *thread)
{
	AUTO_VEC index_vec cpus = { 0 };
	json_object *list;

	cpu_list_parse(thread->affinity, &cpus);
	if (!cpus.len || thread->sched.policy == POLICY_DEADLINE)
		return;
	list = json_add_array(object, "cpus");
	vec_each(cpu, &cpus)
		json_add_int(list, NULL, *cpu);
}

static void write_task(struct writer *writer, const struct task *task)
{
	const struct thread *thread = &writer->grouping->summary->trace->threads.at[task->thread];
	CLEANUP(json_release)
	json_object *name = json_object_new_string(writer->names[writer->task].text);
	CLEANUP(json_release) json_object *members = json_object_new_object();

	if (task->instances > 1)
		json_add_int(members, "instance", task->instances);
	add_sched(members, writer, &thread->sched);
	if (writer->settings->keep_affinity)
		add_affinity(members, thread);
	if (task->delay_ns >= NS_PER_US)
		json_add(members, "delay", microseconds(task->delay_ns));
	if (writer->script->once)
		json_add_int(members, "loop", 1);
	fprintf(writer->out, "%s\n  %s: {", writer->task ? "," : "", json_compact(name));
	json_object_object_foreach(members, key, value)
		fprintf(writer->out, "\"%s\": %s, ", key, json_compact(value));
	fputs("\"phases\": {", writer->out);
	writer->phases = 0;
	writer->has_timer = false;
	vec_each(phase, &task->phases)
		write_phase(writer, phase);
	fputs("\n  }}", writer->out);
}

static void write_head(FILE *out, const struct file_settings *settings)
{
	CLEANUP(json_release)
	json_object *global =
		global_section(settings->dialect, &settings->calibration, settings->duration_s);
	const char *separator = "";

	fprintf(out, "{\n\"wlsynth\": {\"dialect\": \"%s\"},\n\"global\": {",
		dialect_name(settings->dialect));
	json_object_object_foreach(global, key, value) {
		fprintf(out, "%s\n  \"%s\": %s", separator, key, json_compact(value));
		separator = ",";
	}
	fputs("\n},\n", out);
}

void write_rtapp_file(FILE *out, const struct script *script, const struct grouping *grouping,
		      const struct file_settings *settings)
{
	AUTO_FREE struct task_name *names =
		name_tasks(script, grouping, settings->dialect, settings->anonymize);
	struct writer writer = { .out = out,
				 .script = script,
				 .grouping = grouping,
				 .settings = settings,
				 .names = names };

	write_head(out, settings);
	fputs("\"tasks\": {", out);
	for (; writer.task < script->tasks.len; writer.task++)
		write_task(&writer, &script->tasks.at[writer.task]);
	fputs("\n}\n}\n", out);
}

size_t rtapp_file_size(const struct script *script, const struct grouping *grouping,
		       const struct file_settings *settings)
{
	AUTO_FREE char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return SIZE_MAX;
	write_rtapp_file(out, script, grouping, settings);
	fclose(out);
	return size;
}
