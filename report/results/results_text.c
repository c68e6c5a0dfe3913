// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/results.h"
#include "report/results/sweep.h"
#include "report/results/wording.h"

void results_text(FILE *out, const struct result *result)
{
	struct score_table scores;

	fprintf(out, "%s\n\n", wording_heading(result).text);
	wording_scores(&scores, result);
	table_print(&scores.table, out);
	vec_each(setting, &result->settings) {
		if (setting->baseline == NONE)
			continue;
		fprintf(out, "\n%s\n", wording_pair(result, setting).text);
		for (enum metric metric = 0; metric < result_metrics(result); metric++)
			fprintf(out, "  %-12s%s\n", wording_metric(metric),
				wording_change(&setting->against_baseline[metric], metric).text);
	}
	if (sweep_is_present(result)) {
		fputc('\n', out);
		sweep_text(out, result);
	}
}
