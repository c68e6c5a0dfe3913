// SPDX-License-Identifier: GPL-2.0-or-later
/* A private folder in $TMPDIR, for a player's files. */
#pragma once

#include "core/error.h"

/* folder_remove() is due even after a failure. It also frees the name. */
struct error *folder_make(char **folder);
void folder_remove(char **folder);
