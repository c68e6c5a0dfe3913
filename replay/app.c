// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/app.h"

#define app_has(app, event, condition)                                                             \
	({                                                                                         \
		bool found_ = false;                                                               \
		vec_each(task_, &(app)->tasks) {                                                   \
			app_each_event(event, task_)                                               \
				found_ |= (condition);                                             \
		}                                                                                  \
		found_;                                                                            \
	})

bool app_has_event(const struct app *app, enum app_event_kind kind)
{
	return app_has(app, event, event->kind == kind);
}

bool app_has_arrivals(const struct app *app)
{
	return app_has(app, event, app_event_arrives(event));
}

bool app_has_periods(const struct app *app)
{
	return app_has(app, event, app_event_is_timer(event) && event->duration_us);
}

bool app_is_paced(const struct app *app)
{
	return app->timers.len || app_has_event(app, APP_SLEEP) ||
	       app_has_event(app, APP_SLEEP_ARRIVAL);
}

void app_deinit(struct app *app)
{
	vec_each(task, &app->tasks) {
		vec_each(phase, &task->phases) {
			vec_free(&phase->events);
			json_object_put(phase->attributes);
		}
		vec_free(&task->phases);
	}
	vec_free(&app->tasks);
	vec_free(&app->channels);
	vec_free(&app->timers);
	json_object_put(app->root);
}
