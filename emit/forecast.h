// SPDX-License-Identifier: GPL-2.0-or-later
/* What the simulator expects the what-ifs to do, and where that falls short of what was asked. */
#pragma once

#include "emit/lower/what_ifs.h"

/* Loads count CPUs. */
struct group_forecast {
	double before, after; /* with CPUs to spare */
	uint32_t threads_before, threads_after;
	bool is_resized, brings_own_work;
	bool lost_its_peers; /* timed waits stand for some of them */
	bool is_timed;	     /* some task of its component has a clock, or sleeps */
};

struct forecast {
	double work, rate;		   /* as asked */
	double before, after;		   /* on the traced CPUs */
	VEC(struct group_forecast) groups; /* empty if there are no what-ifs */
};

/* Both programs are lowered. It changes the loads of their tasks. */
void forecast_init(struct forecast *forecast, struct program *before, struct program *after,
		   const struct what_ifs *what_ifs);
void forecast_deinit(struct forecast *forecast);

void notify_forecast(const struct forecast *forecast, const struct program *program,
		     const struct notifier *notifier);
