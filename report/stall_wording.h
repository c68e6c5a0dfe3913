// SPDX-License-Identifier: GPL-2.0-or-later
/* What both the text and the JSON call the parts of a stall. */
#pragma once

#include "core/text.h"
#include "model/stalls/stalls.h"

/* Printable. A task's own name, or else that of its kind. */
struct name_text culprit_name(const struct culprit *culprit);

/* The same for one of a group's, whose traced threads are summed by group. */
struct name_text group_culprit_name(const struct culprit *culprit, const struct grouping *grouping);

/* Why the slice's thread became runnable: "preempted", "peer", "timer" and so on. */
const char *cause_name(const struct slice *slice);
