// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/app_file.h"

#include "core/file.h"
#include "replay/app_reader.h"
#include "replay/edits.h"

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
