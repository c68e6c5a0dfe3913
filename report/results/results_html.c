// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/markup.h"
#include "report/results/results.h"
#include "report/results/sweep.h"
#include "report/results/wording.h"

static const char head[] =
	"<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
	"<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
	"<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<style>\n"
	":root { color-scheme: light dark }\n"
	"body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }\n"
	"h1 { font-size: 1.5em } h2 { font-size: 1.1em; margin: 1.6em 0 .4em }\n"
	"table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: .3em .8em; border-bottom: 1px solid #8886; text-align: right; white-space: nowrap }\n"
	"tr > :first-child { text-align: left; padding-left: 0 }\n"
	"dl { display: grid; grid-template-columns: 7em 1fr; margin: 0 } dd { margin: 0 }\n"
	"svg { max-width: 48em }\n"
	"</style>\n";

static void print_scores(FILE *out, const struct result *result)
{
	struct score_table scores;
	size_t columns;

	wording_scores(&scores, result);
	columns = strlen(scores.alignment);
	fputs("<table>", out);
	for (size_t i = 0; i < scores.table.cells.len; i++) {
		if (i % columns == 0)
			fputs("\n<tr>", out);
		markup_element(out, i < columns ? "th" : "td", scores.table.cells.at[i]);
	}
	fputs("\n</table>\n", out);
	table_clear(&scores.table);
}

static void print_changes(FILE *out, const struct result *result,
			  const struct setting_result *setting)
{
	markup_element(out, "h2", wording_pair(result, setting).text);
	fputs("\n<dl>", out);
	for (enum metric metric = 0; metric < result_metrics(result); metric++) {
		markup_element(out, "dt", wording_metric(metric));
		markup_element(out, "dd",
			       wording_change(&setting->against_baseline[metric], metric).text);
	}
	fputs("</dl>\n", out);
}

void results_html(FILE *out, const struct result *result)
{
	fputs(head, out);
	markup_element(out, "title", text_name(result->file).text);
	fputs("\n<h1>Replay scores</h1>\n", out);
	markup_element(out, "p", wording_heading(result).text);
	print_scores(out, result);
	if (sweep_is_present(result)) {
		fputs("<h2>Latency against load: p99 solid, p50 dashed</h2>\n", out);
		sweep_svg(out, result);
	}
	vec_each(setting, &result->settings) {
		if (setting->baseline != NONE)
			print_changes(out, result, setting);
	}
	fputs("</html>\n", out);
}
