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

struct error *error_prefix(struct error *error, const char *format, ...)
{
	char place[256], cause[sizeof(error->message) - sizeof(place) - 2];
	va_list args;

	if (!error)
		return NULL;
	va_start(args, format);
	vsnprintf(place, sizeof(place), format, args);
	va_end(args);
	snprintf(cause, sizeof(cause), "%.*s", (int)sizeof(cause) - 1, error->message);
	snprintf(error->message, sizeof(error->message), "%s: %s", place, cause);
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
