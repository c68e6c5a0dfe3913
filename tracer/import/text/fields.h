// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What follows an event's name: key=value pairs, or the short forms of trace-cmd's and perf's
 * plugins. Each returns false unless all that it needs is there, so most lines that were cut fail.
 */
#pragma once

#include "tracer/import/event.h"

typedef bool field_parser(const char *fields, struct event *event);

field_parser fields_switch;
field_parser fields_wakeup;  /* also sched_waking and sched_wakeup_new */
field_parser fields_fork;    /* sched_process_fork */
field_parser fields_newtask; /* task_newtask */
field_parser fields_runtime; /* sched_stat_runtime */
field_parser fields_frequency;
field_parser fields_transaction; /* binder_transaction */
field_parser fields_receipt;	 /* binder_transaction_received */

/* Whether a wake-up goes on to its last field, the target CPU. */
bool fields_reach_target(const char *fields);
