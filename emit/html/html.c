// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/html/html.h"

#include "emit/report/report.h"

void report_html(FILE *out, struct workload *workload)
{
	report_json(out, workload);
}
