// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/text/fields.h"

#include <linux/sched.h>

#include "tracer/import/limits.h"
#include "tracer/import/text/digits.h"

/* The parsers chain: each returns NULL on failure, and passes a NULL position on. */
static inline const char *after(const char *at, const char *text)
{
	size_t length = strlen(text);

	return at && *at == *text && strncmp(at, text, length) == 0 ? at + length : NULL;
}

/* ftrace's option "fields" prints 12 as "0xc (12)". */
static inline const char *number(const char *at, int64_t *value)
{
	const char *hex = after(at, "0x");

	if (!hex)
		return at ? read_number(at, value) : NULL;
	at = after(hex + strspn(hex, "0123456789abcdef"), " (");
	return at ? after(read_number(at, value), ")") : NULL;
}

/* An old trace-cmd prints this in place of each field that the kernel no longer has. */
static const char *skip_missing_fields(const char *at)
{
	const char *end;

	while (after(at, "<CANT FIND FIELD ") && (end = strchr(at, '>')))
		at = end + 1;
	return at;
}

/* "NAME pid=12 next=", to just after that. No name is long enough to imitate both keys. */
static inline const char *name_and_tid(const char *name, const char *tid_key, const char *next_key,
				       struct task_info *info)
{
	for (const char *at = name; at && (at = strchr(at, ' ')); at++) {
		int64_t tid = 0;
		const char *end = after(number(after(at, tid_key), &tid), next_key);

		if (end) {
			task_info_set_name(info, name, at);
			return task_info_set_ids(info, tid, PRIORITY_UNKNOWN) ? end : NULL;
		}
	}
	return NULL;
}

static const char *priority(const char *at, struct task_info *info)
{
	int64_t value = 0;

	at = number(at, &value);
	return at && task_info_set_ids(info, info->tid, value) ? at : NULL;
}

/* "NAME:12 [120]", from the first place that it ends at or after `from`. */
static const char *short_task(const char *name, const char *from, struct task_info *info)
{
	for (const char *at = strchr(from, ':'); at; at = strchr(at + 1, ':')) {
		int64_t tid = 0, value = 0;
		const char *end = after(number(after(number(at + 1, &tid), " ["), &value), "]");

		if (end) {
			task_info_set_name(info, name, at);
			return task_info_set_ids(info, tid, value) ? end : NULL;
		}
	}
	return NULL;
}

static char state_letter(const char *at, const char *end)
{
	/* Kernels before 4.4 add the plus to any state, and those before 4.14 print I as D|N. */
	if (end[-1] == '+')
		return 'R';
	if (end - at == 1)
		return *at;
	if (end[-1] == 'N')
		return 'I';
	/* Early 4.14 printed the numbers of X and Z, 5 and 6, as if they were masks. */
	if (after(at, "S|T") || after(at, "D|T"))
		return 'X';
	return *at;
}

/* A number, or letters such as S, R+ and D|K. */
static const char *state(const char *at, uint64_t *value)
{
	const char *end;
	char *number_end;
	int64_t again;

	if (at && is_digit(*at)) {
		*value = MIN(strtoul(at, &number_end, 0), STATE_LETTER - 1);
		return after(number(after(number_end, " ("), &again), ")") ?: number_end;
	}
	if (!at || !is_letter(*at))
		return NULL;
	end = strchrnul(at, ' ');
	*value = STATE_LETTER | (unsigned char)state_letter(at, end);
	return end;
}

/* A name may itself contain ":12 [120]", so the last match within a name's length is taken. */
static const char *last_short_task(const char *name, struct task_info *info)
{
	const char *end = short_task(name, name, info), *later;
	struct task_info other;

	while (end && (later = short_task(name, end, &other)) &&
	       (const char *)memrchr(end, ':', later - end) - name < THREAD_NAME_SIZE) {
		*info = other;
		end = later;
	}
	return end;
}

static bool short_switch(const char *fields, struct event *event)
{
	for (const char *at = fields; (at = short_task(fields, at, &event->subject));) {
		const char *next = after(state(after(at, " "), &event->value), " ==> ");

		if (next)
			return last_short_task(next, &event->other);
	}
	return false;
}

bool fields_switch(const char *fields, struct event *event)
{
	const char *at = name_and_tid(after(fields, "prev_comm="),
				      " prev_pid=", " prev_prio=", &event->subject);

	if (!at)
		return short_switch(fields, event);
	at = state(after(priority(at, &event->subject), " prev_state="), &event->value);
	at = after(after(at, " ==>") ?: at, " next_comm=");
	return priority(name_and_tid(at, " next_pid=", " next_prio=", &event->other),
			&event->other);
}

bool fields_wakeup(const char *fields, struct event *event)
{
	const char *at =
		priority(name_and_tid(after(fields, "comm="), " pid=", " prio=", &event->subject),
			 &event->subject);

	at = skip_missing_fields(at ?: last_short_task(fields, &event->subject));
	/* Old kernels also report attempts on threads that were awake. */
	if (after(at, " success=0"))
		event->subject.tid = 0;
	return at && *at == ' ';
}

bool fields_reach_target(const char *fields)
{
	const char *at = after(strstr(fields, " target_cpu="), " target_cpu=")
				 ?: after(strstr(fields, " CPU:"), " CPU:");

	return at && is_digit(*at);
}

bool fields_fork(const char *fields, struct event *event)
{
	const char *name = after(strstr(fields, " child_comm="), " child_comm=");
	const char *key = name ? strstr(name, " child_pid=") : NULL;
	int64_t tid = 0;

	if (!number(after(key, " child_pid="), &tid))
		return false;
	task_info_set_name(&event->subject, name, key);
	return task_info_set_ids(&event->subject, tid, PRIORITY_UNKNOWN);
}

bool fields_newtask(const char *fields, struct event *event)
{
	int64_t tid = 0;
	const char *name = after(number(after(fields, "pid="), &tid), " comm=");
	const char *key = name ? strstr(name, " clone_flags=") : NULL;

	if (!key)
		return false;
	task_info_set_name(&event->subject, name, key);
	event->value = strtoull(after(key, " clone_flags="), NULL, 16) & CLONE_THREAD
			       ? BIRTH_THREAD
			       : BIRTH_PROCESS;
	return task_info_set_ids(&event->subject, tid, PRIORITY_UNKNOWN);
}

bool fields_runtime(const char *fields, struct event *event)
{
	const char *at =
		name_and_tid(after(fields, "comm="), " pid=", " runtime=", &event->subject);
	char *end = NULL;

	if (at)
		event->value = strtoull(at, &end, 0);
	return end != at && event->value <= TRACE_MAX_NS;
}

bool fields_frequency(const char *fields, struct event *event)
{
	int64_t kilohertz = 0, cpu = 0;

	if (!number(after(number(after(fields, "state="), &kilohertz), " cpu_id="), &cpu))
		return false;
	event->value = kilohertz;
	event->subject.tid = cpu;
	return kilohertz >= 0 && kilohertz <= UINT32_MAX && cpu >= 0 && cpu < TRACE_MAX_CPUS;
}

bool fields_receipt(const char *fields, struct event *event)
{
	int64_t id = 0;
	const char *end = number(after(fields, "transaction=") ?: after(fields, "debug_id="), &id);

	event->subject.tid = TRANSACTION_RECEIPT;
	event->value = (uint32_t)id;
	return end;
}

bool fields_transaction(const char *fields, struct event *event)
{
	const char *flags = after(strstr(fields, " flags="), " flags=");
	int64_t reply = 0;

	if (!fields_receipt(fields, event) || !flags ||
	    !number(after(strstr(fields, " reply="), " reply="), &reply))
		return false;
	event->subject.tid = transaction_kind_of(reply, strtoul(flags, NULL, 0));
	return true;
}
