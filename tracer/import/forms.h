// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells from a file's first bytes what it is. */
#pragma once

#include "tracer/import/stream.h"

enum form {
	FORM_TEXT,
	FORM_HTML, /* systrace: the same lines, among very long ones */
	FORM_TRACE_DAT,
	FORM_PERF_DATA,
};

/* Stacks on *stream the layers that undo its compression and encoding. */
struct error *form_recognise(struct stream **stream, enum form *form);
