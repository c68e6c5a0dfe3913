// SPDX-License-Identifier: GPL-2.0-or-later
/* What the text and the page both say. All of it is printable, and none is escaped. */
#pragma once

#include "core/text.h"
#include "replay/result.h"
#include "report/text/table.h"

struct phrase {
	char text[512];
};

/* What was played, where, and for how long. */
struct phrase wording_heading(const struct result *result);

struct score_table {
	struct table table;
	char alignment[16];
};

/* A row of headings, then one for each setting. The caller prints or clears the table. */
void wording_scores(struct score_table *scores, const struct result *result);

struct phrase wording_pair(const struct result *result, const struct setting_result *setting);
const char *wording_metric(enum metric metric);
struct phrase wording_change(const struct change *change, enum metric metric);
