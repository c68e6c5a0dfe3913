// SPDX-License-Identifier: GPL-2.0-or-later
/* What to trace. */
#pragma once

#include "bpf/events.h"
#include "core/error.h"
#include "core/memory.h"

struct target {
	enum target_kind kind;
	index_vec ids;	      /* tgids or tids, in the caller's PID namespace */
	const char *cgroup;   /* as cgroup_find_id() takes it */
	char *const *command; /* ends with NULL; implies children */
	bool children;
};

/* Fails if a named process or thread does not exist. */
struct error *target_check_ids(const struct target *target);
