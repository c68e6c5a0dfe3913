// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Remembers how fast a player's loop is on this machine. A file that times itself then does the
 * same work after every boot, so that a slower kernel shows as slower.
 */
#pragma once

#include "core/error.h"

/* `player` tells the loop apart from others. 0 if it has not been timed here. */
double calibration_recall(const char *player);

/* Returns it as it will be recalled. Without a place for it, each run has its own. */
double calibration_remember(const char *player, double ns, const struct notifier *notifier);

/* FNV-1a, in hexadecimal. The caller frees it. */
char *checksum_of(const char *text);
