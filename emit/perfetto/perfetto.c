// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/perfetto/perfetto.h"

#include "emit/report/report.h"

void report_perfetto(FILE *out, struct workload *workload)
{
	report_json(out, workload);
}
