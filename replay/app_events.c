// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/app_events.h"

#include "core/text.h"

enum value_form {
	FORM_ANY,
	FORM_MICROSECONDS,
	FORM_COUNT,
	FORM_NAME,
	FORM_OBJECT
};

/* rt-app matches keys by prefix, so a longer one comes before its own prefix. */
static const struct event_type {
	const char *prefix;
	enum app_event_kind kind;
	enum value_form form;
	const char *family; /* of its channel: rt-app keeps the names of each apart */
} event_types[] = {
	{ "run", APP_WORK, FORM_MICROSECONDS, NULL },
	{ "memrun", APP_WORK, FORM_OBJECT, NULL },
	{ "mem", APP_WORK, FORM_COUNT, NULL },
	{ "iorun", APP_WORK, FORM_COUNT, NULL },
	{ "yield", APP_WORK, FORM_ANY, NULL },
	{ "fork", APP_WORK, FORM_ANY, NULL },
	{ "done", APP_DONE, FORM_COUNT, NULL },
	{ "sleep_io", APP_IO_SLEEP, FORM_MICROSECONDS, NULL },
	{ "sleep_arrival", APP_SLEEP_ARRIVAL, FORM_MICROSECONDS, NULL },
	{ "sleep", APP_SLEEP, FORM_MICROSECONDS, NULL },
	{ "timer_arrival", APP_TIMER_ARRIVAL, FORM_OBJECT, NULL },
	{ "timer", APP_TIMER, FORM_OBJECT, NULL },
	{ "sem_post_io", APP_WORK, FORM_NAME, NULL },
	{ "sem_wait_io", APP_WORK, FORM_NAME, NULL },
	{ "sem_post", APP_POST, FORM_NAME, "semaphore" },
	{ "sem_wait", APP_WAIT, FORM_NAME, "semaphore" },
	{ "barrier_io", APP_WORK, FORM_NAME, NULL },
	{ "barrier_post", APP_POST, FORM_NAME, "barrier" },
	{ "barrier_wait", APP_WAIT, FORM_NAME, "barrier" },
	{ "barrier", APP_BLOCK, FORM_NAME, NULL },
	{ "unlock_post", APP_POST, FORM_NAME, "mutex" },
	{ "lock_wait", APP_WAIT, FORM_NAME, "mutex" },
	{ "unlock", APP_WORK, FORM_NAME, NULL },
	{ "lock", APP_WORK, FORM_NAME, NULL },
	{ "signal", APP_SIGNAL, FORM_NAME, "condition" },
	{ "broad", APP_BROADCAST, FORM_NAME, "condition" },
	{ "resume", APP_BROADCAST, FORM_NAME, "condition" },
	{ "suspend", APP_SUSPEND, FORM_ANY, "condition" },
	{ "wait", APP_SUSPEND, FORM_OBJECT, "condition" },
	{ "sync", APP_BLOCK, FORM_OBJECT, NULL },
};

static const struct event_type *find_type(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(event_types); i++) {
		if (text_starts_with(key, event_types[i].prefix))
			return &event_types[i];
	}
	return NULL;
}

bool app_key_is_event(const char *key)
{
	return find_type(key);
}

struct error *app_read_integer(const char *key, json_object *value, int32_t least, int32_t *number)
{
	int64_t wide = json_object_get_int64(value);

	if (!json_object_is_type(value, json_type_int) || wide < least || wide > INT32_MAX)
		return error_new("\"%s\" takes a whole number from %d to %d, not %s", key, least,
				 INT32_MAX, json_compact(value));
	*number = (int32_t)wide;
	return NULL;
}

/* rt-app's own default stands in for a missing "ref". */
static const char *ref_of(json_object *value)
{
	return json_object_get_string(json_member(value, "ref", json_type_string)) ?: "unknown";
}

static struct error *read_timer(struct app *app, struct app_event *event)
{
	const char *name = ref_of(event->value);
	json_object *mode = json_member(event->value, "mode", json_type_string);
	uint32_t i = 0;

	while (i < app->timers.len && strcmp(app->timers.at[i].name, name) != 0)
		i++;
	if (i == app->timers.len)
		vec_push(&app->timers, (struct app_timer){ name, .per_thread = text_starts_with(
									 name, "unique") });
	app->timers.at[i].absolute |=
		mode && text_starts_with(json_object_get_string(mode), "absolute");
	event->resource = i;
	return app_read_integer("period", json_object_object_get(event->value, "period"), 0,
				&event->duration_us);
}

static const char *channel_name(const struct app *app, const struct app_event *event)
{
	if (text_starts_with(event->key, "wait"))
		return ref_of(event->value);
	/* Upstream's suspend ignores its value. */
	if (event->kind == APP_SUSPEND &&
	    (app->upstream || !json_object_get_string_len(event->value)))
		return vec_last(&app->tasks)->name;
	return json_object_get_string(event->value);
}

static void join_channel(struct app *app, struct app_event *event, const char *family)
{
	const char *name = channel_name(app, event);
	struct channel_users *users;
	uint32_t i = 0;

	while (i < app->channels.len && (strcmp(app->channels.at[i].name, name) != 0 ||
					 strcmp(app->channels.at[i].family, family) != 0))
		i++;
	if (i == app->channels.len)
		vec_push(&app->channels,
			 (struct app_channel){ family, name,
					       .lossy = strcmp(family, "condition") == 0 });
	event->resource = i;
	users = app_event_sends(event) ? &app->channels.at[i].senders
				       : &app->channels.at[i].receivers;
	if (users->last_task != app->tasks.len)
		users->threads += vec_last(&app->tasks)->instances;
	users->last_task = app->tasks.len;
}

struct error *app_add_event(struct app *app, struct app_phase *phase, const char *key,
			    json_object *value)
{
	const struct event_type *type = find_type(key);
	struct app_event event = { type->kind, key, value, .resource = NONE };

	if (text_starts_with(key, "fork"))
		return error_new("threads that \"%s\" starts cannot be scored; use \"instance\"",
				 key);
	if (type->form == FORM_MICROSECONDS)
		TRY(app_read_integer(key, value, 0, &event.duration_us));
	if (type->form == FORM_COUNT)
		TRY(app_read_integer(key, value, 0, &event.units));
	if (type->form == FORM_NAME && !json_object_is_type(value, json_type_string))
		return error_new("\"%s\" takes a name, not %s", key, json_compact(value));
	if (type->form == FORM_OBJECT && !json_object_is_type(value, json_type_object))
		return error_new("\"%s\" takes an object, not %s", key, json_compact(value));
	if (app_event_is_timer(&event))
		TRY(read_timer(app, &event));
	event.issues =
		app_event_sends(&event) && text_starts_with(key + strlen(type->prefix), "_arrival");
	if (type->family)
		join_channel(app, &event, type->family);
	app->uses_semaphores |= text_starts_with(key, "sem_");
	event.is_barrier = text_starts_with(key, "barrier");
	phase->has_barrier |= event.is_barrier;
	vec_push(&phase->events, event);
	return NULL;
}
