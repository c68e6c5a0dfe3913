// SPDX-License-Identifier: GPL-2.0-or-later
/* Errors go up the stack as objects; warnings and progress reach the user by callback. */
#pragma once

#include "core/util.h"

/*
 * What went wrong, or what a notice is about. Libraries know nothing of the command line: where the
 * remedy is an option or a command, cli/advice.c adds it by this code.
 */
enum error_code {
	ERROR_OTHER,  /* the message has the remedy, if there is one */
	ERROR_SYSTEM, /* see errnum */

	ERROR_NO_TRACE_FILE,
	ERROR_NOT_A_TRACE,
	ERROR_SPAN_TOO_LATE,
	ERROR_SPAN_IDLE,
	ERROR_SPAN_UNUSABLE,
	ERROR_TOO_MANY_GROUPS,
	ERROR_NO_SUCH_GROUP,

	ERROR_NO_CLIENTS,
	ERROR_NO_KPROBES,
	ERROR_NO_CGROUP_V2,
	ERROR_NOT_A_PROCESS,
	ERROR_NO_SIGNAL_CAME,
	ERROR_NO_UPROBES,

	ERROR_ALREADY_A_TRACE,
	ERROR_UNKNOWN_FORM,
	ERROR_NO_TRACE_LINES,
	ERROR_UNDECODABLE,
	ERROR_WINDOW_TOO_LARGE,
	ERROR_NO_TGIDS,
	ERROR_NO_NAME_MATCHES,
	ERROR_SELECTION_INCOMPLETE,
	ERROR_SELECTION_BROAD,

	ERROR_DIALECT_LACKS,
	ERROR_ONLY_IN_C,
	ERROR_FILE_TOO_LARGE,
	ERROR_AFFINITY_DROPPED,
	ERROR_NO_PLAYER,

	ERROR_NOT_JSON,
	ERROR_NOT_A_RESULT,
	ERROR_WRONG_PLAYER,
	ERROR_NO_ARRIVALS,
	ERROR_FIXED_CLIENTS,
	ERROR_REPLAY_TOO_SHORT,
	ERROR_NOTHING_SCORED,
	ERROR_CALIBRATIONS_DIFFER,
	ERROR_OVERLOADED,
	ERROR_NO_EFFECT,
	ERROR_NO_SCORE,
	ERROR_NOT_OPEN_LOOP,
	ERROR_PROGRAM_HUNG,

	ERROR_CODE_COUNT
};

/* A function returns NULL for success. */
struct error {
	enum error_code code;
	int errnum;	    /* the errno behind it, or 0 */
	char message[1024]; /* one line that names the cause */
};

__attribute__((returns_nonnull))
PRINTF_LIKE(2) struct error *error_coded(enum error_code code, const char *format, ...);

#define error_new(...) error_coded(ERROR_OTHER, __VA_ARGS__)

/* As error_new(), with ": " and the text of errnum after the message. */
__attribute__((returns_nonnull))
PRINTF_LIKE(2) struct error *error_os(int errnum, const char *format, ...);

/* Puts a place before the error's message, and keeps its code. NULL stays NULL. */
PRINTF_LIKE(2) struct error *error_prefix(struct error *error, const char *format, ...);

void error_free(struct error *error);

/* Returns from the calling function if the call fails. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *failure_ = (call);                                                   \
		if (failure_)                                                                      \
			return failure_;                                                           \
	} while (0)

enum notice_kind {
	NOTICE_PROGRESS, /* replaced by the next notice; shown only on a terminal */
	NOTICE_NOTE,
	NOTICE_WARNING,
};

struct notifier {
	void (*show)(void *context, enum notice_kind kind, enum error_code code,
		     const char *message);
	void *context;
};

/* A NULL notifier drops the notice. */
PRINTF_LIKE(4)
void notify_coded(const struct notifier *notifier, enum notice_kind kind, enum error_code code,
		  const char *format, ...);

#define notify(notifier, kind, ...) notify_coded(notifier, kind, ERROR_OTHER, __VA_ARGS__)
