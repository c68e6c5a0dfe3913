// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/stall_wording.h"

struct name_text culprit_name(const struct culprit *culprit)
{
	return text_name(culprit->kind <= CULPRIT_NEIGHBOUR ? culprit->name
							    : culprit_kind_name(culprit->kind));
}

struct name_text group_culprit_name(const struct culprit *culprit, const struct grouping *grouping)
{
	return culprit->kind == CULPRIT_THREAD ? text_name(grouping->groups.at[culprit->id].name)
					       : culprit_name(culprit);
}

const char *cause_name(const struct slice *slice)
{
	return (const char *const[CAUSE_COUNT]){ "preempted", "peer",  "timer",	 "io",
						 "outside",   "birth", "unknown" }[slice->cause];
}
