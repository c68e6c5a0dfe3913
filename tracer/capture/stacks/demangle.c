// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/stacks/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

char *demangle(const char *name)
{
	char *bare, *readable;

	if (!name || name[0] != '_')
		return NULL;
	/* Rust's older scheme has dots and dollars within its names. */
	bare = strndup(name, strcspn(name, strchr(name, '$') ? "@" : ".@"));
	if (!bare)
		return NULL;
	readable = rust_demangle(bare, 0) ?: cplus_demangle_v3(bare, DMGL_PARAMS | DMGL_ANSI);
	free(bare);
	return readable;
}
