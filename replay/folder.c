// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/folder.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "core/memory.h"

struct error *folder_make(char **folder)
{
	const char *parent = secure_getenv("TMPDIR");

	parent = parent && *parent ? parent : "/tmp";
	*folder = must_printf("%s/wlsynth-XXXXXX", parent);
	if (mkdtemp(*folder))
		return NULL;
	**folder = '\0';
	return error_new("cannot create a temporary folder in %s: %s; set TMPDIR", parent,
			 strerror(errno));
}

void folder_remove(char **folder)
{
	DIR *entries = *folder ? opendir(*folder) : NULL;

	if (entries) {
		for (struct dirent *entry; (entry = readdir(entries));)
			unlinkat(dirfd(entries), entry->d_name, 0);
		closedir(entries);
		rmdir(*folder);
	}
	free(*folder);
}
