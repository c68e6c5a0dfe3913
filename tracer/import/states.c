// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/states.h"

/*
 * From 4.14 a state is one bit, in the order SDTtXZPI, and 256 marks preemption. Before, it was the
 * kernel's own mask, in which 64 is death and the mark is a bit from 512 up. The two clash only
 * at 64 (parked or dead), and only kernel threads park.
 */
static char letter_of(const struct state_scheme *scheme, uint64_t number)
{
	enum {
		UNINTERRUPTIBLE = 2,
		INDEX_OF_X = 5, /* early 4.14 has a state's index in place of its bit */
		INDEX_OF_Z = 6,
		WAKEKILL = 128,
		PREEMPTED = 256,
		OLD_IDLE = 1026
	};

	if (number == OLD_IDLE && !scheme->preempts_with_1024)
		return 'I';
	if (number == INDEX_OF_X || number == INDEX_OF_Z)
		return 'X';
	if (number == 0 || number >= PREEMPTED)
		return 'R';
	if ((number & ~WAKEKILL) == UNINTERRUPTIBLE)
		return 'D';
	return "SDTtXZxI"[__builtin_ctzll(number)];
}

static char state_letter(const struct state_scheme *scheme, uint64_t state)
{
	if (state & STATE_LETTER)
		return (char)state;
	return letter_of(scheme, state);
}

void state_scheme_note(struct state_scheme *scheme, const struct event *event)
{
	char letter = state_letter(scheme, event->value);

	scheme->preempts_with_1024 |= event->value == 1024;
	scheme->has_later_states |= letter != 'R' && letter != 'S';
	scheme->idle_switches += !event->subject.tid;
	scheme->idle_sleeps += !event->subject.tid && letter == 'S';
}

static enum ending shifted_ending(char letter, bool kernel_thread)
{
	switch (letter) {
	case 'S':
		return END_PREEMPTED;
	case 'T':
		return END_IO;
	case 'R': /* TASK_IDLE lands on the mark for preemption */
		return kernel_thread ? END_SLEEP : END_PREEMPTED;
	case 'X':
	case 'Z':
	case 'P':
	case 'x':
		return END_EXIT;
	default:
		return END_SLEEP;
	}
}

enum ending state_ending(const struct state_scheme *scheme, uint64_t state, bool kernel_thread)
{
	char letter = state_letter(scheme, state);

	if (states_are_shifted(scheme))
		return shifted_ending(letter, kernel_thread);
	switch (letter) {
	case 'R':
		return END_PREEMPTED;
	case 'D':
		return END_IO;
	case 'P': /* trace-cmd's plugin prints an old kernel's TASK_DEAD as P */
		return kernel_thread ? END_SLEEP : END_EXIT;
	case 'X':
	case 'Z':
	case 'x':
		return END_EXIT;
	default:
		return END_SLEEP;
	}
}
