// SPDX-License-Identifier: GPL-2.0-or-later
/* The packets of a Perfetto trace that describe the machine and its processes. */
#pragma once

#include <trace.pb-c.h>

#include "tracer/import/event_log.h"

void read_process_tree(const Recorded__ProcessTree *tree, struct event_log *log);
void read_system_info(const Recorded__SystemInfo *info, struct event_log *log);
void read_cpu_info(const Recorded__CpuInfo *info, struct event_log *log);
