// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread's name may hold anything, so the columns are read backwards from the time's colon. */
#include "tracer/import/text/line_prefix.h"

#include "tracer/import/limits.h"
#include "tracer/import/text/digits.h"

/* Large enough for a clock that counts from the Unix epoch. */
#define MOST_SECONDS INT64_C(9000000000)

enum {
	NS_DIGITS = 9,
	LONGEST_FLAGS = 8,
	LONGEST_PREFIX = 512,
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

/*
 * Scheduler events run with interrupts off. Flags that say otherwise are a converter's filler.
 * The context is the third flag, but the fourth where PREEMPT_RT adds one for lazy preemption; no
 * other flag has these letters.
 */
static enum flagged_context context_of(const char *flags, const char *end)
{
	if (end - flags < 3 || flags[0] == '.')
		return FLAGGED_NOTHING;
	for (const char *at = flags + 2; at < MIN(end, flags + 4); at++) {
		if (*at == 's')
			return FLAGGED_SOFTIRQ;
		if ((*at | 0x20) == 'h' || (*at | 0x20) == 'z')
			return FLAGGED_HARDIRQ;
	}
	return FLAGGED_TASK;
}

static bool take_cpu_and_flags(struct backwards *in, struct line_prefix *prefix)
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
	prefix->cpu = MIN(cpu, TRACE_MAX_CPUS);
	prefix->context = context_of(flags, end);
	return true;
}

static bool take_ids(struct backwards *in, struct line_prefix *prefix)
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
	prefix->tid = exiting || tid >= IMPORT_MAX_TID ? NONE : tid;
	prefix->tgid = tgid < IMPORT_MAX_TID ? tgid : 0;
	prefix->name_end = in->at;
	return true;
}

static bool is_word(char c)
{
	return c == '_' || is_digit(c) || is_letter(c);
}

static const char *skip_word(const char *at)
{
	while (is_word(*at))
		at++;
	return at;
}

static bool read_event(const char *at, struct line_prefix *prefix)
{
	int64_t period;

	at = skip_blanks(at);
	/* trace-cmd's --ts-diff, and then perf's period. */
	if (at[0] == '(' && at[1] == '+')
		at = skip_blanks(at + strcspn(at, " "));
	if (is_digit(*at))
		at = skip_blanks(read_number(at, &period) ?: at);
	prefix->event = at;
	at = skip_word(at);
	if (at > prefix->event && at[0] == ':' && is_word(at[1])) {
		prefix->event = at + 1;
		at = skip_word(at + 1);
	}
	prefix->event_length = at - prefix->event;
	/* perf prints the name as it was typed, with any terms and modifiers. */
	if (*at == '/' || *at == ':')
		at += strcspn(at, " \t");
	prefix->fields = skip_blanks(at);
	return prefix->event_length;
}

/* Returns the time's colon, which is the first after `from` that has the columns around it. */
static const char *find_columns(const char *line, const char *from, struct line_prefix *prefix)
{
	for (const char *colon = strchr(from, ':'); colon && colon - line < LONGEST_PREFIX;
	     colon = strchr(colon + 1, ':')) {
		struct backwards in = { line, colon };

		if (is_blank(colon[1]) && take_time(&in, &prefix->time_ns) &&
		    take_cpu_and_flags(&in, prefix) && take_ids(&in, prefix) &&
		    read_event(colon + 1, prefix))
			return colon;
	}
	return NULL;
}

bool line_prefix_parse(const char *line, struct line_prefix *prefix)
{
	const char *colon = find_columns(line, line, prefix);
	struct line_prefix later;

	/* A thread's name can itself look like a prefix; then the second match is the real one. */
	if (colon && colon - line < THREAD_NAME_SIZE && find_columns(line, colon + 1, &later) &&
	    later.name_end - line < THREAD_NAME_SIZE)
		*prefix = later;
	return colon;
}
