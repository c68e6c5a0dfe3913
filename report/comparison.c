// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/comparison.h"

#include "core/json.h"
#include "core/text.h"
#include "report/results/markup.h"
#include "report/results/tail_plot.h"

/* Ratios nearer to 1 than these are run-to-run noise, and are not reported. */
static const double LATENCY_REGRESSION = 1.5, CPU_REGRESSION = 0.9;

enum {
	MIN_ACTIVATIONS = 20
};

static void add_quantiles(struct table *table, const struct histogram *histogram)
{
	if (histogram->count)
		table_add(table, "%s\t%s\t%s",
			  text_duration(histogram_quantile(histogram, 0.5)).text,
			  text_duration(histogram_quantile(histogram, 0.99)).text,
			  text_duration(histogram->max).text);
	else
		table_add(table, "-\t-\t-");
}

static void add_row(struct table *table, const struct observation *side,
		    const struct group_outcome *group)
{
	if (!group) {
		table_add(table, "-\t-\t-\t-\t-\t-\t-\t-\t-\t-");
		return;
	}
	table_add(table, "%u\t%.1f%%\t%.1f%%\t%.1f", group->threads,
		  100 * outcome_utilisation(side, group),
		  100 * ratio(group->waiting_ns, span_length(side->span)),
		  outcome_rate(side, group));
	add_quantiles(table, &group->bursts);
	add_quantiles(table, &group->latencies);
}

/* Says how the group fared worse on one side than on the other, if it did. */
static void print_regressions(FILE *out, const struct comparison *comparison,
			      const struct pairing *pairing, int side, const char *label)
{
	const struct group_outcome *here = pairing->sides[side], *there = pairing->sides[!side];
	const struct observation *our_side = comparison->sides[side],
				 *their_side = comparison->sides[!side];
	double p99 = histogram_quantile(&here->latencies, 0.99),
	       their_p99 = histogram_quantile(&there->latencies, 0.99);
	double cpu = outcome_utilisation(our_side, here),
	       their_cpu = outcome_utilisation(their_side, there);

	if (MIN(here->activations, there->activations) >= MIN_ACTIVATIONS &&
	    p99 > LATENCY_REGRESSION * their_p99)
		fprintf(out, "%s waited longer in %s: p99 latency %s against %s\n",
			pairing_name(pairing), label, text_duration(p99).text,
			text_duration(their_p99).text);
	if (their_cpu >= 0.01 && cpu < CPU_REGRESSION * their_cpu)
		fprintf(out, "%s got less done in %s: %.1f%% CPU against %.1f%%\n",
			pairing_name(pairing), label, 100 * cpu, 100 * their_cpu);
}

static struct table tabulate(const struct comparison *comparison, const char *const labels[2],
			     bool in_full)
{
	struct table table = { .alignment = "llrrrrrrrrrr" };

	table_add(&table, "GROUP\t\tTHREADS\tCPU\tWAITING\tWAKES/S\t%s",
		  in_full ? "BURST p50\tBURST p99\tBURST max\tLATENCY p50\tLATENCY p99\tLATENCY max"
			  : "BURST p50\tp99\tmax\tLATENCY p50\tp99\tmax");
	vec_each(pairing, &comparison->pairings) {
		for (int side = 0; side < 2; side++) {
			const struct group_outcome *group = pairing->sides[side];
			bool renamed = group && strcmp(group->name, pairing_name(pairing)) != 0;

			table_add(&table, "%s\t%s",
				  renamed ? group->name
				  : side  ? ""
					  : pairing_name(pairing),
				  labels[side]);
			add_row(&table, comparison->sides[side], group);
		}
	}
	return table;
}

static void print_work(FILE *out, const struct work_outcome *work, const char *label)
{
	if (!*work->unit)
		return;
	fprintf(out, "%s: %.1f %s/s", label, work->per_s, text_name(work->unit).text);
	if (work->max_ns)
		fprintf(out, ", latency p50 %s, p99 %s", text_duration(work->p50_ns).text,
			text_duration(work->p99_ns).text);
	fputc('\n', out);
}

/* `checks` may be NULL. The error comes last, where scripts look for it. */
static void print_findings(FILE *out, const struct comparison *comparison,
			   const char *const labels[2], const struct replay_checks *checks)
{
	for (int side = 0; side < 2; side++)
		print_work(out, &comparison->sides[side]->work, labels[side]);
	vec_each(pairing, &comparison->pairings) {
		for (int side = 0; side < 2 && pairing->sides[0] && pairing->sides[1]; side++)
			print_regressions(out, comparison, pairing, side, labels[side]);
	}
	if (checks)
		replay_checks_text(out, checks);
	fprintf(out, "error %.1f%%", 100 * comparison->distance.mean);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		fprintf(out, "%s%s %.1f%%", measure ? ", " : " (", measure_name(measure),
			100 * comparison->distance.by_measure[measure]);
	fputs(")\n", out);
}

static void print_text(FILE *out, const struct comparison *comparison, const char *const labels[2],
		       const struct replay_checks *checks)
{
	struct table table = tabulate(comparison, labels, false);

	table_print(&table, out);
	fputc('\n', out);
	print_findings(out, comparison, labels, checks);
}

void comparison_text(FILE *out, const struct comparison *comparison, const char *const labels[2])
{
	print_text(out, comparison, labels, NULL);
}

void verification_text(FILE *out, const struct comparison *comparison,
		       const struct replay_checks *checks)
{
	print_text(out, comparison, (const char *const[]){ "original", "replay" }, checks);
}

static void plot_latencies(FILE *out, const struct pairing *pairing, const char *const labels[2])
{
	static const double shares[] = { 0.1,  0.3,  0.5,  0.7,	  0.8,	 0.9,
					 0.95, 0.98, 0.99, 0.995, 0.999, 1 };
	struct tail_point points[2][ARRAY_SIZE(shares)];
	struct tail_curve curves[2];
	size_t count = 0;

	for (int side = 0; side < 2; side++) {
		const struct histogram *latencies =
			pairing->sides[side] ? &pairing->sides[side]->latencies : NULL;
		bool has_any = latencies && latencies->count;

		for (size_t i = 0; has_any && i < ARRAY_SIZE(shares); i++)
			points[side][i] = (struct tail_point){
				shares[i], shares[i] < 1 ? histogram_quantile(latencies, shares[i])
							 : latencies->max
			};
		curves[side] = (struct tail_curve){ labels[side], points[side],
						    has_any ? ARRAY_SIZE(shares) : 0 };
		count += has_any;
	}
	if (!count)
		return;
	markup_element(out, "h3", pairing_name(pairing));
	tail_plot(out, curves, 2);
}

void comparison_html(FILE *out, const struct comparison *comparison, const char *const labels[2])
{
	struct table table = tabulate(comparison, labels, true);
	AUTO_FREE char *findings = NULL;
	struct text_buffer text;

	text_buffer_open(&text);
	print_findings(text.out, comparison, labels, NULL);
	findings = text_buffer_take(&text);
	markup_begin_page(out, "Two traces");
	fputs("\n<h1>Two traces</h1>\n", out);
	for (char *rest = findings, *line; (line = strsep(&rest, "\n")) && *line;)
		markup_element(out, "p", line);
	markup_table(out, &table);
	fputs("<h2>From wake-up to running</h2>\n", out);
	vec_each(pairing, &comparison->pairings)
		plot_latencies(out, pairing, labels);
	fputs("</html>\n", out);
}

static void add_distribution(json_object *parent, const char *key,
			     const struct histogram *histogram)
{
	json_object *object = json_add_object(parent, key);

	json_add_int(object, "p50", (int64_t)histogram_quantile(histogram, 0.5));
	json_add_int(object, "p99", (int64_t)histogram_quantile(histogram, 0.99));
	json_add_int(object, "max", histogram->max);
}

static json_object *outcome_json(const struct observation *side, const struct group_outcome *group)
{
	json_object *object = json_object_new_object();

	json_add_text(object, "name", group->name);
	json_add_int(object, "threads", group->threads);
	json_add_real(object, "activations_per_s", outcome_rate(side, group));
	json_add_real(object, "utilization", outcome_utilisation(side, group));
	json_add_real(object, "waiting", ratio(group->waiting_ns, span_length(side->span)));
	add_distribution(object, "burst_ns", &group->bursts);
	add_distribution(object, "latency_ns", &group->latencies);
	return object;
}

static json_object *work_json(const struct work_outcome *work)
{
	json_object *object = *work->unit ? json_object_new_object() : NULL,
		    *latency = work->max_ns ? json_object_new_object() : NULL;

	if (latency) {
		json_add_int(latency, "p50", work->p50_ns);
		json_add_int(latency, "p99", work->p99_ns);
		json_add_int(latency, "max", work->max_ns);
	}
	if (object) {
		json_add_text(object, "unit", work->unit);
		json_add_real(object, "per_s", work->per_s);
		json_add(object, "latency_ns", latency);
	}
	return object;
}

void comparison_json(FILE *out, const struct comparison *comparison)
{
	verification_json(out, comparison, NULL);
}

void verification_json(FILE *out, const struct comparison *comparison,
		       const struct replay_checks *checks)
{
	CLEANUP(json_release) json_object *root = json_object_new_object();
	json_object *errors, *work, *groups;

	json_add_real(root, "error_percent", 100 * comparison->distance.mean);
	errors = json_add_object(root, "errors_percent");
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		json_add_real(errors, measure_name(measure),
			      100 * comparison->distance.by_measure[measure]);
	work = json_add_object(root, "work");
	for (int side = 0; side < 2; side++)
		json_add(work, side ? "b" : "a", work_json(&comparison->sides[side]->work));
	if (checks)
		replay_checks_add_json(root, checks);
	groups = json_add_array(root, "groups");
	vec_each(pairing, &comparison->pairings) {
		json_object *group = json_add_object(groups, NULL);

		json_add_text(group, "name", pairing_name(pairing));
		for (int side = 0; side < 2; side++)
			json_add(group, side ? "b" : "a",
				 pairing->sides[side] ? outcome_json(comparison->sides[side],
								     pairing->sides[side])
						      : NULL);
	}
	json_print_by_rows(out, root);
}
