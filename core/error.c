// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/memory.h"

struct error *error_coded(enum error_code code, const char *format, ...)
{
	struct error *error = NEW(struct error, 1);
	va_list args;

	error->code = code;
	va_start(args, format);
	vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
	return error;
}

struct error *error_os(int errnum, const char *format, ...)
{
	char message[sizeof(struct error)];
	struct error *error;
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	error = error_coded(ERROR_SYSTEM, "%s: %s", message, strerror(errnum));
	error->errnum = errnum;
	return error;
}

void error_free(struct error *error)
{
	free(error);
}

void notify_coded(const struct notifier *notifier, enum notice_kind kind, enum error_code code,
		  const char *format, ...)
{
	char message[1024];
	va_list args;

	if (!notifier)
		return;
	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	notifier->show(notifier->context, kind, code, message);
}
