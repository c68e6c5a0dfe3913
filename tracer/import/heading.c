// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread's name may hold anything, so the columns are read backwards from the time's colon. */
#include "tracer/import/heading.h"

#include "tracer/import/digits.h"
#include "tracer/import/limits.h"

/* Enough for the time of day. */
#define MOST_SECONDS INT64_C(9000000000)

enum {
	NS_DIGITS = 9,
	LONGEST_FLAGS = 8,
	LONGEST_HEADING = 512,
};

/* Each step moves `at` towards `line`, and leaves it alone if it fails. */
struct backwards {
	const char *line, *at;
};

static char last(const struct backwards *in)
{
	return in->at > in->line ? in->at[-1] : '\0';
}

static bool take(struct backwards *in, char c)
{
	bool there = last(in) == c;

	in->at -= there;
	return there;
}

static void take_blanks(struct backwards *in)
{
	while (is_blank(last(in)))
		in->at--;
}

static inline bool take_number(struct backwards *in, int64_t *value)
{
	const char *start = read_digits_before(in->line, in->at, value);

	in->at = start ?: in->at;
	return start;
}

static bool take_time(struct backwards *in, int64_t *time_ns)
{
	const char *end = in->at;
	int64_t seconds, fraction;
	ptrdiff_t digits;

	/* The latency format has a mark for the delay after its unit. */
	if (end - in->line > 3 && end[-3] == 'u' && end[-2] == 's') {
		in->at -= 3;
		if (!take_number(in, time_ns) || *time_ns > MOST_SECONDS * (NS_PER_S / NS_PER_US))
			return false;
		*time_ns *= NS_PER_US;
		return true;
	}
	if (!take_number(in, &fraction))
		return false;
	digits = end - in->at;
	*time_ns = -1;
	if (!take(in, '.'))
		return true;
	if (digits > NS_DIGITS || !take_number(in, &seconds) || seconds > MOST_SECONDS)
		return false;
	for (; digits < NS_DIGITS; digits++)
		fraction *= 10;
	*time_ns = seconds * NS_PER_S + fraction;
	return true;
}

/* Interrupts are off at every scheduler event, so a converter made up flags that deny it. */
static char context_flag(const char *flags, const char *end)
{
	return end - flags >= 3 && flags[0] != '.' ? flags[2] : '\0';
}

static bool take_cpu_and_flags(struct backwards *in, struct heading *heading)
{
	const char *end, *flags;
	int64_t cpu;

	take_blanks(in);
	end = in->at;
	while (last(in) && last(in) != ']' && !is_blank(last(in)) &&
	       end - in->at < LONGEST_FLAGS + 4)
		in->at--;
	flags = in->at;
	take_blanks(in);
	if (take(in, ']')) {
		if (!take_number(in, &cpu) || !take(in, '['))
			return false;
	} else if (!is_digit(*flags) || !(flags = read_number(flags, &cpu)) || end - flags < 3) {
		return false;
	}
	heading->cpu = MIN(cpu, TRACE_MAX_CPUS);
	heading->context = context_flag(flags, end);
	return true;
}

static bool take_ids(struct backwards *in, struct heading *heading)
{
	int64_t tid, tgid = 0;
	bool exiting;

	take_blanks(in);
	if (take(in, ')')) {
		take_number(in, &tgid);
		while (take(in, '-') || take(in, ' '))
			continue;
		if (!take(in, '('))
			return false;
		take_blanks(in);
	}
	if (!take_number(in, &tid))
		return false;
	/* perf gives -1 to a thread that has been reaped. */
	exiting = take(in, '-') && tid == 1 && (is_blank(last(in)) || last(in) == '/');
	if (in->at[0] != '-' && take(in, '/'))
		take_number(in, &tgid);
	take_blanks(in);
	heading->tid = exiting || tid >= IMPORT_MAX_TID ? NONE : tid;
	heading->tgid = tgid < IMPORT_MAX_TID ? tgid : 0;
	heading->name_end = in->at;
	return true;
}

static bool is_word(char c)
{
	return c == '_' || is_digit(c) || is_letter(c);
}

static bool read_event(const char *at, struct heading *heading)
{
	int64_t period;

	at = skip_blanks(at);
	/* trace-cmd's --ts-diff, and then perf's period. */
	if (at[0] == '(' && at[1] == '+')
		at = skip_blanks(at + strcspn(at, " "));
	if (is_digit(*at))
		at = skip_blanks(read_number(at, &period) ?: at);
	do {
		heading->event = at;
		while (is_word(*at))
			at++;
		heading->event_length = at - heading->event;
		at += *at == ':';
	} while (heading->event_length && is_word(*at));
	heading->fields = skip_blanks(at);
	return heading->event_length;
}

/* Returns the time's colon, which is the first after `from` that has the columns around it. */
static const char *find_columns(const char *line, const char *from, struct heading *heading)
{
	for (const char *colon = strchr(from, ':'); colon && colon - line < LONGEST_HEADING;
	     colon = strchr(colon + 1, ':')) {
		struct backwards in = { line, colon };

		if (is_blank(colon[1]) && take_time(&in, &heading->time_ns) &&
		    take_cpu_and_flags(&in, heading) && take_ids(&in, heading) &&
		    read_event(colon + 1, heading))
			return colon;
	}
	return NULL;
}

bool heading_parse(const char *line, struct heading *heading)
{
	const char *colon = find_columns(line, line, heading);
	struct heading later;

	/* A name is long enough to imitate the columns. */
	if (colon && colon - line < THREAD_NAME_SIZE && find_columns(line, colon + 1, &later) &&
	    later.name_end - line < THREAD_NAME_SIZE)
		*heading = later;
	return colon;
}
