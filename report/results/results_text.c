// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/explanation.h"
#include "report/results/results.h"
#include "report/results/sweep.h"

static void print_changes(FILE *out, const struct result *result,
			  const struct setting_result *setting)
{
	struct phrase why = explain_change(result, setting);

	fprintf(out, "\n%s\n", wording_pair(result, setting).text);
	each_metric(metric, result)
		fprintf(out, "  %-12s%s\n", wording_metric(result, metric),
			wording_change(result, &setting->against_baseline[metric]).text);
	if (*why.text)
		fprintf(out, "  %-12s%s\n", "why", why.text);
}

static void print_table(FILE *out, struct table *table)
{
	if (table->cells.len)
		fputc('\n', out);
	table_print(table, out);
}

void results_text(FILE *out, const struct result *result)
{
	struct score_table table;

	fprintf(out, "%s\n", wording_heading(result).text);
	wording_scores(&table, result);
	print_table(out, &table.table);
	vec_each(setting, &result->settings) {
		struct phrase remarks = wording_remarks(result, setting);

		fprintf(out, "%s%s", remarks.text, *remarks.text ? "\n" : "");
	}
	if (result->is_proof)
		wording_agreement(&table.table, result);
	else
		explanation_table(&table, result);
	print_table(out, &table.table);
	vec_each(setting, &result->settings) {
		if (setting->baseline != NONE && !result->is_proof)
			print_changes(out, result, setting);
	}
	if (sweep_is_present(result)) {
		fputc('\n', out);
		sweep_text(out, result);
	}
}
