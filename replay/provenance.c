// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/provenance.h"

#include "replay/json_file.h"

#define C_LABEL "made: "

static const char *text_in(json_object *object, const char *key)
{
	return json_object_get_string(json_member(object, key, json_type_string)) ?: "";
}

static int64_t whole_in(json_object *object, const char *key, int64_t most, int64_t otherwise)
{
	json_object *member = json_member(object, key, json_type_int);
	int64_t value = json_object_get_int64(member);

	return member && value >= 0 && value <= most ? value : otherwise;
}

static double factor_in(json_object *object, const char *key)
{
	double factor = json_object_get_double(json_object_object_get(object, key));

	return factor > 0 ? factor : 1;
}

void provenance_init(struct provenance *provenance, json_object *record)
{
	json_object *what_ifs = json_member(record, "what_ifs", json_type_object);
	json_object *tasks = json_member(record, "tasks", json_type_object);
	struct span window = { whole_in(record, "from_ns", TRACE_MAX_NS, 0),
			       whole_in(record, "to_ns", TRACE_MAX_NS, 0) };

	*provenance = (struct provenance){
		.record = record,
		.kernel = text_in(record, "kernel"),
		.cpu_model = text_in(record, "cpu_model"),
		.cpus = whole_in(record, "cpus", TRACE_MAX_CPUS, 0),
		.window = span_length(window) > 0 ? window : (struct span){ 0 },
		.scale_work = factor_in(what_ifs, "scale_work"),
		.scale_rate = factor_in(what_ifs, "scale_rate"),
		.clients = whole_in(what_ifs, "clients", INT32_MAX, 0),
		.for_cpus = whole_in(what_ifs, "for_cpus", TRACE_MAX_CPUS, 0),
		.unit_of = text_in(record, "unit_of"),
		.loop = text_in(record, "loop"),
		.threads = json_member(what_ifs, "threads", json_type_object)
	};
	if (!tasks)
		return;
	json_object_object_foreach(tasks, prefix, entry) {
		vec_push(&provenance->tasks,
			 { prefix, *text_in(entry, "name") ? text_in(entry, "name") : prefix,
			   whole_in(entry, "group", NONE, NONE) });
	}
}

void provenance_deinit(struct provenance *provenance)
{
	vec_free(&provenance->tasks);
	json_object_put(provenance->record);
}

json_object *provenance_record_in_c(const char *source)
{
	const char *label = strstr(source, C_LABEL), *comment_end = strstr(source, "*/");

	return label && comment_end && label < comment_end
		       ? json_tokener_parse(label + strlen(C_LABEL))
		       : NULL;
}

const struct provenance_tasks *provenance_find_task(const struct provenance *provenance,
						    const char *key)
{
	const struct provenance_tasks *longest = NULL;

	vec_each(entry, &provenance->tasks) {
		size_t length = strlen(entry->prefix);

		if (strncmp(key, entry->prefix, length) == 0 &&
		    (!longest || length > strlen(longest->prefix)))
			longest = entry;
	}
	return longest;
}
