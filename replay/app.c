// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/app.h"

bool app_has_event(const struct app *app, enum app_event_kind kind)
{
	vec_each(task, &app->tasks) {
		app_each_event(event, task)
		{
			if (event->kind == kind)
				return true;
		}
	}
	return false;
}

bool app_has_arrivals(const struct app *app)
{
	vec_each(task, &app->tasks) {
		app_each_event(event, task)
		{
			if (app_event_arrives(event))
				return true;
		}
	}
	return false;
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
