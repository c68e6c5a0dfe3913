// SPDX-License-Identifier: GPL-2.0-or-later
/* What the text and the page both say. All of it is printable, and none is escaped. */
#pragma once

#include "core/text.h"
#include "replay/result.h"
#include "report/text/table.h"

struct phrase {
	char text[512];
};

PRINTF_LIKE(2) void phrase_append(struct phrase *phrase, const char *format, ...);

/* What was played, where, and for how long. */
struct phrase wording_heading(const struct result *result);

struct score_table {
	struct table table;
	char alignment[16];
};

/* A row of headings, then one for each setting. The caller prints or clears the table. */
void wording_scores(struct score_table *scores, const struct result *result);

struct phrase wording_pair(const struct result *result, const struct setting_result *setting);
const char *wording_metric(const struct result *result, enum metric metric);
struct short_text wording_ratio(double multiple); /* "+12.5%", or "x30" */
struct phrase wording_change(const struct result *result, const struct change *change);

/* A row for each setting of a program and its replay. The caller prints or clears the table. */
void wording_agreement(struct table *table, const struct result *result);

/* What a reader of the setting's scores must know, or nothing. */
struct phrase wording_remarks(const struct result *result, const struct setting_result *setting);
