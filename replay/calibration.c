// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/calibration.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "core/file.h"
#include "core/machine.h"
#include "core/text.h"

char *checksum_of(const char *text)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
	return must_printf("%016" PRIx64, hash);
}

/* A home folder may be shared between machines. */
static char *path_for(const char *player)
{
	const char *state = secure_getenv("XDG_STATE_HOME"), *home = secure_getenv("HOME");
	CLEANUP(machine_deinit) struct machine here;
	AUTO_FREE char *key = NULL, *checksum = NULL;

	machine_describe(&here, "");
	key = must_printf("%s\n%s", here.cpu_model, player);
	checksum = checksum_of(key);
	if (state && *state == '/')
		return must_printf("%s/wlsynth/calibration-%s", state, checksum);
	return must_printf("%s/.local/state/wlsynth/calibration-%s", home ?: "", checksum);
}

double calibration_recall(const char *player)
{
	AUTO_FREE char *path = path_for(player), *text = file_read_text(path);
	double ns = text ? strtod(text, NULL) : 0;

	return ns > 1e-3 && ns < 1e6 ? ns : 0;
}

double calibration_remember(const char *player, double ns, const struct notifier *notifier)
{
	AUTO_FREE char *path = path_for(player), *text = must_printf("%.3f\n", ns);
	FILE *file;

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "we");
	if (!file || (fputs(text, file) < 0) | fclose(file))
		notify_coded(
			notifier, NOTICE_NOTE, ERROR_CALIBRATIONS_DIFFER,
			"cannot keep the calibration in %s (%s), so this result cannot be compared with another",
			path, strerror(errno));
	return strtod(text, NULL);
}
