// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/lower/neighbours.h"

#include "emit/lower/overhead.h"
#include "emit/lower/timers.h"

void add_neighbours(struct program *lowered, const struct program *neighbours,
		    const struct file_settings *settings)
{
	const struct dialect *dialect = settings->dialect;
	struct component *component;

	if (!neighbours->components.len)
		return;
	component = vec_push(&lowered->components, (struct component){ 0 });
	component_copy(component, neighbours->components.at);
	vec_each(task, &component->tasks) {
		task->group += lowered->groups.len;
		task->sched = dialect_sched(dialect, &task->sched);
		if (dialect->is_simulator)
			task_drop_clock(task);
	}
	vec_each(group, &neighbours->groups)
		vec_push(&lowered->groups, *group);
	end_promptly(component, 1, settings);
	deduct_overhead(component, &lowered->host, !dialect->is_simulator,
			&(struct shortfall){ 0 });
}
