// SPDX-License-Identifier: GPL-2.0-or-later
/* Pages without a script, and users' text within them. */
#pragma once

#include "report/text/table.h"

void markup_text(FILE *out, const char *text);
void markup_element(FILE *out, const char *tag, const char *text);
void markup_begin_page(FILE *out, const char *title);

/* Its first row is the heading. Releases it. */
void markup_table(FILE *out, struct table *table);

const char *markup_colour(size_t series);
