// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a script as an rt-app file. */
#pragma once

#include <stdio.h>

#include "emit/dialect.h"
#include "model/analysis/groups.h"

struct file_settings {
	enum dialect dialect;
	struct calibration calibration;
	int32_t duration_s; /* -1 for ever */
	bool keep_affinity;
	bool anonymize;
};

/* The script's costs must have been deducted. */
void write_rtapp_file(FILE *out, const struct script *script, const struct grouping *grouping,
		      const struct file_settings *settings);

/* How many bytes that would write. */
size_t rtapp_file_size(const struct script *script, const struct grouping *grouping,
		       const struct file_settings *settings);
