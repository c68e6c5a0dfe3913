// SPDX-License-Identifier: GPL-2.0-or-later
/* Foresees which files a command will map, so that its allocator can be probed before it runs. */
#pragma once

#include "core/memory.h"

struct command_files {
	VEC(char *)
	paths; /* the executable, and the libraries that it names or that are preloaded */
	bool is_static;
};

/* A guess: a file too many costs little, and one too few is probed late. */
void command_files_init(struct command_files *files, const char *command);
void command_files_deinit(struct command_files *files);
