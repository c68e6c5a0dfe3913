// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/nesting.h"

static bool is_vector(const char *fields, char number)
{
	return strncmp(fields, "vec=", 4) == 0 && fields[4] == number;
}

void nesting_enter(struct nesting *nesting, enum level level, const char *fields)
{
	enum origin origin = ORIGIN_TIMER;

	/* Arm's timer has an ordinary handler. */
	if (level == LEVEL_HARDIRQ && !strstr(fields, "timer"))
		origin = ORIGIN_DEVICE;
	/* The softirqs are numbered: 1 is timers, 3 is received packets, 8 is high-resolution
	 * timers. */
	if (level == LEVEL_SOFTIRQ && !is_vector(fields, '1') && !is_vector(fields, '8'))
		origin = is_vector(fields, '3') ? ORIGIN_SOFTIRQ : ORIGIN_DEVICE;
	nesting->origins[level] = origin;
}

void nesting_leave(struct nesting *nesting, enum level level)
{
	nesting->origins[level] = ORIGIN_UNSEEN;
	nesting->has_exits[level] = true;
}

void nesting_leave_all(struct nesting *nesting)
{
	memset(nesting->origins, ORIGIN_UNSEEN, sizeof(nesting->origins));
}

/* An entry says nothing of later lines unless exits are recorded too. */
static enum origin origin_at(const struct nesting *nesting, enum level level)
{
	return nesting->has_exits[level] ? nesting->origins[level] : ORIGIN_UNSEEN;
}

enum origin nesting_origin(const struct nesting *nesting, const struct heading *heading)
{
	enum origin timer = origin_at(nesting, LEVEL_TIMER),
		    hard = origin_at(nesting, LEVEL_HARDIRQ);
	enum origin soft = origin_at(nesting, LEVEL_SOFTIRQ);

	switch (heading->context) {
	case '\0':
		return timer ?: hard ?: soft ?: ORIGIN_UNKNOWN;
	case '.':
		return ORIGIN_TASK;
	case 's':
		return timer ?: soft ?: ORIGIN_SOFTIRQ;
	default:
		return timer ?: hard ?: nesting->has_exits[LEVEL_TIMER] ? ORIGIN_DEVICE : ORIGIN_HARDIRQ;
	}
}
