// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/barrier_turns.h"

#include <math.h>

/* rt-app finds a name by linear search: these take it about half a second to read. */
#define MOST_BARRIER_EVENTS 16384.0

/* False if another phase names the same barrier and has a different number of turns. */
static bool note_turns(json_object *turns_by_name, const struct app_event *barrier, int64_t turns)
{
	const char *name = json_object_get_string(barrier->value);
	json_object *earlier = json_object_object_get(turns_by_name, name);

	if (!earlier)
		json_add_int(turns_by_name, name, turns);
	return !earlier || json_object_get_int64(earlier) == turns;
}

double barrier_turns_share(const struct app *app)
{
	CLEANUP(json_release) json_object *turns_by_name = json_object_new_object();
	double events = 0;
	bool is_needed = false;

	vec_each(task, &app->tasks) {
		vec_each(phase, &task->phases) {
			vec_each(event, &phase->events) {
				if (!event->is_barrier)
					continue;
				if (!note_turns(turns_by_name, event, phase->loop))
					return 0;
				events += phase->loop > 1 ? (double)phase->loop : 0;
				is_needed |= phase->loop > 1 && task->phases.len > 1;
			}
		}
	}
	return is_needed && (app->open_loop || app->has_latency)
		       ? fmin(MOST_BARRIER_EVENTS / events, 1)
		       : 0;
}

/* The task's other waits shrink too, to stay in step. A loop of bare work is one long burst. */
int64_t barrier_turns(const struct app_task *task, const struct app_phase *phase, double share)
{
	bool has_barrier = false, waits = phase->has_barrier;

	if (!share || phase->loop <= 1)
		return phase->loop;
	vec_each(other, &task->phases)
		has_barrier |= other->has_barrier;
	vec_each(event, &phase->events)
		waits |= app_event_waits(event);
	return has_barrier && waits ? MAX(llround(share * (double)phase->loop), 1) : phase->loop;
}
