// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/lisa.h"

#include "emit/rtapp/writer.h"

/* LISA puts JSON in its place, so it has no quotes. */
static json_object *placeholder(const char *name)
{
	json_object *value = json_object_new_string(name);

	json_object_set_serializer(value, json_object_userdata_to_json_string, (void *)name, NULL);
	return value;
}

/* The duration stays a number: LISA would make __DURATION__ null unless it is given one. */
char *write_lisa(const struct program *program, const struct file_settings *settings)
{
	CLEANUP(json_release) json_object *root = rtapp_file(program, settings, "signal");
	json_object *global = json_object_object_get(root, "global");

	if (!settings->calibration.ns_per_loop)
		json_add(global, "calibration", placeholder("__PVALUE__"));
	json_add(global, "logdir", placeholder("__LOGDIR__"));
	json_add_text(global, "log_size", "file");
	json_add_text(global, "ftrace", "main,task,loop,event,stats");
	return rtapp_text(root);
}
