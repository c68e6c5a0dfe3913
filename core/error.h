// SPDX-License-Identifier: GPL-2.0-or-later
/* Errors go up the stack as objects; warnings and progress reach the user by callback. */
#pragma once

#include "core/util.h"

/* One line that names the cause and the remedy. A function returns NULL for success. */
struct error {
	int errnum; /* the errno behind it, or 0 */
	char message[1024];
};

__attribute__((returns_nonnull)) PRINTF_LIKE(1) struct error *error_new(const char *format, ...);

/* As error_new(), with ": " and the text of errnum after the message. */
__attribute__((returns_nonnull))
PRINTF_LIKE(2) struct error *error_os(int errnum, const char *format, ...);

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
	void (*show)(void *context, enum notice_kind kind, const char *message);
	void *context;
};

/* A NULL notifier drops the notice. */
PRINTF_LIKE(3)
void notify(const struct notifier *notifier, enum notice_kind kind, const char *format, ...);
