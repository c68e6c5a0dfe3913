// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/explanation.h"
#include "report/results/markup.h"
#include "report/results/results.h"
#include "report/results/sweep.h"
#include "report/results/tail_plot.h"

static void print_scores(FILE *out, const struct result *result)
{
	struct score_table scores;

	wording_scores(&scores, result);
	markup_table(out, &scores.table);
	vec_each(setting, &result->settings) {
		struct phrase remarks = wording_remarks(result, setting);

		if (*remarks.text)
			markup_element(out, "p", remarks.text);
	}
}

static void print_usage(FILE *out, const struct result *result)
{
	struct score_table usage;

	explanation_table(&usage, result);
	if (!usage.table.cells.len)
		return;
	fputs("<h2>The time of ", out);
	markup_text(out, explanation_unit(result).text);
	fputs("</h2>\n", out);
	explanation_svg(out, result);
	markup_table(out, &usage.table);
}

static void print_tails(FILE *out, const struct result *result)
{
	static const double shares[LATENCY_COUNT] = { 0.5, 0.99, 0.999, 1 };
	AUTO_FREE struct tail_point *points =
		NEW(struct tail_point, result->settings.len * LATENCY_COUNT);
	AUTO_VEC VEC(struct tail_curve) curves = { 0 };

	vec_each(setting, &result->settings) {
		struct tail_point *own = points + curves.len * LATENCY_COUNT;

		for (int i = 0; i < LATENCY_COUNT; i++)
			own[i] = (struct tail_point){ shares[i], setting->total.latency_ns[i] };
		if (setting->rounds.len)
			vec_push(&curves, { setting->name, own, LATENCY_COUNT });
	}
	fputs("<h2>Latency</h2>\n", out);
	tail_plot(out, curves.at, curves.len);
}

static void print_changes(FILE *out, const struct result *result,
			  const struct setting_result *setting)
{
	struct phrase why = explain_change(result, setting);

	markup_element(out, "h2", wording_pair(result, setting).text);
	fputs("\n<dl>", out);
	each_metric(metric, result) {
		markup_element(out, "dt", wording_metric(result, metric));
		markup_element(out, "dd",
			       wording_change(result, &setting->against_baseline[metric]).text);
	}
	if (*why.text) {
		markup_element(out, "dt", "why");
		markup_element(out, "dd", why.text);
	}
	fputs("</dl>\n", out);
}

void results_html(FILE *out, const struct result *result)
{
	markup_begin_page(out, text_name(result->file).text);
	fputs("\n<h1>Scores</h1>\n", out);
	markup_element(out, "p", wording_heading(result).text);
	print_scores(out, result);
	if (result->is_proof) {
		struct table agreement;

		fputs("<h2>Does the replay answer as the program does?</h2>\n", out);
		wording_agreement(&agreement, result);
		markup_table(out, &agreement);
	} else if (sweep_is_present(result)) {
		fputs("<h2>Latency against load: p99 solid, p50 dashed</h2>\n", out);
		sweep_svg(out, result);
	} else if (result->has_metric[METRIC_P99] && !result->is_program) {
		print_tails(out, result);
	}
	vec_each(setting, &result->settings) {
		if (setting->baseline != NONE)
			print_changes(out, result, setting);
	}
	if (!result->is_proof)
		print_usage(out, result);
	fputs("</html>\n", out);
}
