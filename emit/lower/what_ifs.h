// SPDX-License-Identifier: GPL-2.0-or-later
/* The changes to a workload that a user can ask for. */
#pragma once

#include "model/program/program.h"

struct what_ifs {
	double work, rate;	 /* factors */
	const uint32_t *threads; /* by group; 0 for as many as were traced */
};

bool has_what_ifs(const struct what_ifs *what_ifs, size_t groups);

/* Whether more threads would divide the task's work among them, and not each bring as much. */
bool shares_its_work(const struct program *program, const struct component *component,
		     const struct task *task);

/* A group that is to be resized must be one task. */
void apply_what_ifs(struct component *component, const struct program *program,
		    const struct what_ifs *what_ifs);
