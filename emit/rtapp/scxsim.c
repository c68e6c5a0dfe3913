// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/rtapp/scxsim.h"

#include "emit/rtapp/writer.h"

/* It would skip these without a word, so that the file would say more than is played. */
static void remove_unread_keys(json_object *task)
{
	static const char *const keys[] = { "policy", "why_dl-runtime", "dl-runtime", "delay" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_object_del(task, keys[i]);
}

char *write_scxsim(const struct program *program, const struct file_settings *settings)
{
	CLEANUP(json_release) json_object *root = rtapp_file(program, settings, "resume");

	json_add_int(json_add_object(root, "global"), "duration", settings->duration_s);
	json_object_object_foreach(json_object_object_get(root, "tasks"), name, task) {
		(void)name;
		remove_unread_keys(task);
	}
	return rtapp_text(root);
}
