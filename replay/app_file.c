// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/app_file.h"

#include <math.h>

#include "core/error.h"
#include "core/file.h"
#include "core/json.h"
#include "core/text.h"
#include "replay/app_reader.h"
#include "replay/json_file.h"

/* The numbers at the top of an emitted rt-app file, which rt-app itself skips. */

#define CLIENTS_CREDIT "c/"

struct edits {
	double clients, load, work; /* factors */
	json_object *waiters;	    /* by credit: its threads, before the edit and after */
	double carry_us;
	bool has_barriers;
};

static struct error *read_factor(json_object *section, const char *key, double unedited,
				 double *factor)
{
	json_object *value = json_object_object_get(section, key);
	bool is_number = json_object_is_type(value, json_type_int) ||
			 json_object_is_type(value, json_type_double);

	*factor = value && unedited ? json_object_get_double(value) / unedited : 1;
	if (!value || (is_number && *factor >= 1e-3 && *factor <= 1e3))
		return NULL;
	return error_new("\"%s\" takes a number from %g to %g, not %s", key, unedited * 1e-3,
			 unedited * 1e3, json_compact(value));
}

static void scale_time(struct edits *edits, json_object *value, double factor)
{
	double exact_us = json_object_get_int(value) * factor + edits->carry_us;

	if (factor == 1 || !json_object_is_type(value, json_type_int) ||
	    json_object_get_int(value) < 0)
		return;
	json_object_set_int(value, (int32_t)CLAMP(round(exact_us), 0, INT32_MAX));
	edits->carry_us = fmin(exact_us - json_object_get_int(value), 1);
}

static const char *clients_credit(const char *key, json_object *value, const char *event)
{
	const char *name = json_object_get_string(value) ?: "";

	return text_starts_with(key, event) && text_starts_with(name, CLIENTS_CREDIT) ? name : NULL;
}

/* Adds the credits that it waits for to `awaited`. */
static void edit_phase(struct edits *edits, json_object *phase, json_object *awaited)
{
	json_object_object_foreach(phase, key, value) {
		const char *credit = clients_credit(key, value, "sem_wait");

		edits->has_barriers |= text_starts_with(key, "barrier");
		if (credit)
			json_add_bool(awaited, credit, true);
		else if (text_starts_with(key, "run"))
			scale_time(edits, value, edits->work);
		else if (text_starts_with(key, "sleep") && !text_starts_with(key, "sleep_io"))
			scale_time(edits, value, 1 / edits->load);
		else if (text_starts_with(key, "timer"))
			scale_time(edits, json_member(value, "period", json_type_int),
				   1 / edits->load /
					   (text_starts_with(key, "timer_clients") ? edits->clients
										   : 1));
	}
}

/* Each thread that waits for a credit holds one token; the queue starts with the rest. */
static void edit_task(struct edits *edits, json_object *task, json_object *phases)
{
	CLEANUP(json_release) json_object *awaited = json_object_new_object();
	int32_t before = json_object_get_int(json_member(task, "instance", json_type_int)) ?: 1;
	double after = before;

	if (json_object_get_boolean(json_object_object_get(task, "per_client")) &&
	    edits->clients != 1) {
		after = CLAMP(round(before * edits->clients), 1, INT32_MAX);
		json_add_int(task, "instance", (int64_t)after);
	}
	json_object_object_foreach(phases, name, phase) {
		if (json_member(phases, name, json_type_object))
			edit_phase(edits, phase, awaited);
	}
	json_object_object_foreach(awaited, credit, unused) {
		(void)unused;
		json_add_real(
			edits->waiters, credit,
			json_object_get_double(json_object_object_get(edits->waiters, credit)) +
				before * edits->clients - after);
	}
}

/* Only the task that fills the queues has a phase that does nothing but post a credit. */
static void edit_tokens(const struct edits *edits, json_object *phases)
{
	json_object_object_foreach(phases, name, phase) {
		json_object *post = json_member(phase, "sem_post", json_type_string),
			    *loop = json_member(phase, "loop", json_type_int);
		const char *credit = clients_credit("sem_post", post, "sem_post");
		double tokens;

		if (!credit || !loop || json_object_object_length(phase) != 2)
			continue;
		tokens = json_object_get_int(loop) * edits->clients +
			 json_object_get_double(json_object_object_get(edits->waiters, credit));
		json_object_set_int(loop, (int32_t)CLAMP(round(tokens), 1, INT32_MAX));
		/* A loop of 0 would never end, so the one post goes where nobody waits. */
		if (tokens < 0.5)
			json_add_text(phase, "sem_post", name);
	}
}

/* rt-app takes only whole nanoseconds, so the work makes up for the rest. Returns by how much. */
static double round_calibration(json_object *global)
{
	double ns = json_object_get_double(json_member(global, "calibration", json_type_double));

	if (!(ns > 0 && ns < INT32_MAX))
		return 1;
	json_add_int(global, "calibration", MAX(lround(ns), 1));
	return MAX(round(ns), 1) / ns;
}

static struct error *edit_tasks(json_object *section, json_object *global, json_object *tasks)
{
	CLEANUP(json_release) json_object *waiters = json_object_new_object();
	CLEANUP(json_release) json_object *unused = json_object_new_object();
	json_object *provenance = json_member(section, "made", json_type_object);
	struct edits edits = { .waiters = waiters };

	TRY(read_factor(section, "clients",
			json_object_get_int(json_member(provenance, "clients", json_type_int)),
			&edits.clients));
	TRY(read_factor(section, "load", 1, &edits.load));
	TRY(read_factor(section, "work", 1, &edits.work));
	edits.work *= round_calibration(global);
	for (int pass = 0; pass < 1 + (edits.clients != 1); pass++) {
		json_object_object_foreach(tasks, name, task) {
			json_object *phases = json_member(task, "phases", json_type_object);

			(void)name;
			if (phases && pass)
				edit_tokens(&edits, phases);
			else if (phases)
				edit_task(&edits, task, phases);
			else if (!pass && json_object_is_type(task, json_type_object))
				edit_phase(&edits, task, unused);
		}
	}
	if (edits.clients != 1 && edits.has_barriers)
		return error_coded(ERROR_FIXED_CLIENTS,
				   "its threads meet at barriers, which fix its \"clients\"");
	scale_time(&edits, json_object_object_get(section, "think"), 1 / edits.load);
	return NULL;
}

/* Carries "clients", "load" and "work" into the tasks, where the user has changed them. */
static struct error *apply_edits(json_object *root, const char *name)
{
	json_object *section = json_member(root, "wlsynth", json_type_object),
		    *tasks = json_member(root, "tasks", json_type_object);

	return tasks ? error_prefix(edit_tasks(section,
					       json_member(root, "global", json_type_object),
					       tasks),
				    "%s", name)
		     : NULL;
}

/* Takes over the text. */
static struct error *parse(struct app_file *file, char *text, size_t size, const char *name)
{
	json_object *record;

	file->name = name;
	file->text = text;
	if (text_is_c(text) && strlen(text) == size) {
		provenance_init(&file->provenance, provenance_record_in_c(text));
		return NULL;
	}
	TRY(json_file_parse(text, size, name, &file->root));
	record = json_member(json_member(file->root, "wlsynth", json_type_object), "made",
			     json_type_object);
	provenance_init(&file->provenance, json_object_get(record));
	return apply_edits(file->root, name);
}

struct error *app_file_read(struct app_file *file, const char *path)
{
	char *text = NULL;
	size_t size = 0;

	*file = (struct app_file){ 0 };
	TRY(file_read_input(path, json_file_name(path), &text, &size));
	return parse(file, text, size, json_file_name(path));
}

struct error *app_file_parse(struct app_file *file, const char *text, const char *name)
{
	*file = (struct app_file){ 0 };
	return parse(file, must_strdup(text), strlen(text), name);
}

void app_file_deinit(struct app_file *file)
{
	provenance_deinit(&file->provenance);
	json_object_put(file->root);
	free(file->text);
}

/* "app.json, line 12", or the name alone. The caller frees it. */
static char *name_place(const struct app_file *file, const struct json_place *place)
{
	size_t line = json_place_line(place, file->text);

	return line ? must_printf("%s, line %zu", file->name, line) : must_strdup(file->name);
}

struct error *app_file_interpret(const struct app_file *file, struct app *app)
{
	struct error *cause = app_read(app, json_object_get(file->root), file->name), *error;
	AUTO_FREE char *place = NULL;

	if (!cause)
		return NULL;
	place = name_place(file, &app->place);
	/* The cause starts with the file's name. */
	error = error_coded(cause->code, "%s%s", place,
			    cause->message + MIN(strlen(file->name), strlen(cause->message)));
	error_free(cause);
	return error;
}

void app_file_warn(const struct app_file *file, const struct app *app,
		   const struct notifier *notifier)
{
	const struct json_place *unknown = &app->unknown_key;

	if (text_bom_size(file->text))
		notify(notifier, NOTICE_WARNING,
		       "%s starts with a byte-order mark, which a bare rt-app refuses; save it as plain UTF-8",
		       file->name);
	if (unknown->depth) {
		AUTO_FREE char *place = name_place(file, unknown);

		notify(notifier, NOTICE_WARNING,
		       "%s: task %s: rt-app knows no \"%s\", and will skip it", place,
		       unknown->keys[1], unknown->keys[unknown->depth - 1]);
	}
}

int64_t app_file_single_pass_ns(const struct app_file *file)
{
	json_object *tasks = json_member(file->root, "tasks", json_type_object);

	if (!tasks)
		return 0;
	json_object_object_foreach(tasks, key, task) {
		const struct provenance_tasks *entry = provenance_find_task(&file->provenance, key);

		if (entry && entry->group != NONE &&
		    json_object_get_int(json_member(task, "loop", json_type_int)) == 1)
			return (int64_t)MIN(span_length(file->provenance.window) /
						    file->provenance.scale_rate,
					    TRACE_MAX_NS);
	}
	return 0;
}
