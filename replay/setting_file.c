// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/setting_file.h"

#include "replay/json_file.h"

static struct error *read_slice(struct thread_params *params, json_object *value)
{
	params->has_slice = true;
	params->slice_ns = json_object_get_int64(value);
	if (json_object_is_type(value, json_type_int) &&
	    (!params->slice_ns ||
	     (params->slice_ns >= LEAST_SLICE_NS && params->slice_ns <= MOST_SLICE_NS)))
		return NULL;
	return error_new("\"slice_ns\" takes 100000 to 100000000, or 0 for the default, not %s",
			 json_compact(value));
}

/* `own_key` and "advice" are the object's other members. */
static struct error *read_params(struct thread_params *params, json_object *object,
				 const char *own_key)
{
	json_object_object_foreach(object, key, value) {
		const char *text = json_object_get_string(value) ?: "null";

		if (strcmp(key, "policy") == 0)
			TRY(params_parse_policy(params, "\"policy\"", text));
		else if (strcmp(key, "nice") == 0)
			TRY(params_parse_nice(params, "\"nice\"", text));
		else if (strcmp(key, "cpus") == 0)
			TRY(params_parse_cpus(params, "\"cpus\"", text));
		else if (strcmp(key, "slice_ns") == 0)
			TRY(read_slice(params, value));
		else if (strcmp(key, own_key) != 0 && strcmp(key, "advice") != 0)
			return error_new(
				"\"%s\" is none of a setting's keys, which are policy, nice, slice_ns, cpus and %s",
				key, own_key);
	}
	return NULL;
}

static struct error *read_setting(struct setting *setting, json_object *root)
{
	json_object *groups = json_member(root, "groups", json_type_array);

	TRY(read_params(&setting->all, root, "groups"));
	if (!groups && json_object_object_get_ex(root, "groups", NULL))
		return error_new("\"groups\" takes a list");
	for (size_t i = 0; groups && i < json_object_array_length(groups); i++) {
		json_object *group = json_object_array_get_idx(groups, i);
		const char *name =
			json_object_get_string(json_member(group, "name", json_type_string));

		if (!name || !*name)
			return error_new("group %zu has no \"name\"", i + 1);
		TRY(read_params(setting_group(setting, name), group, "name"));
	}
	return setting_check(setting);
}

struct error *setting_file_read(struct setting *setting, const char *path)
{
	CLEANUP(json_release) json_object *root = NULL;

	TRY(json_file_read(path, &root));
	return error_prefix(read_setting(setting, root), "%s", json_file_name(path));
}

static void add_params(json_object *object, const struct thread_params *params)
{
	AUTO_FREE char *cpus = params_format_cpus(params);

	if (params->has_policy)
		json_add_text(object, "policy", policy_option_name(params->policy));
	if (params->has_nice)
		json_add_int(object, "nice", params->nice);
	if (params->has_slice)
		json_add_int(object, "slice_ns", params->slice_ns);
	if (params->has_cpus)
		json_add_text(object, "cpus", cpus);
}

json_object *setting_file_json(const struct setting *setting)
{
	json_object *root = json_object_new_object(), *groups;

	add_params(root, &setting->all);
	groups = json_add_array(root, "groups");
	vec_each(group, &setting->groups) {
		json_object *object = json_add_object(groups, NULL);

		json_add_text(object, "name", group->name);
		add_params(object, &group->params);
	}
	return root;
}
