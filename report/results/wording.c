// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/wording.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "replay/verdict.h"

#define NOTED_MISSED_SHARE 0.05
#define NOTED_FOREIGN_SHARE 0.1

void phrase_append(struct phrase *phrase, const char *format, ...)
{
	size_t length = strlen(phrase->text);
	va_list args;

	va_start(args, format);
	vsnprintf(phrase->text + length, sizeof(phrase->text) - length, format, args);
	va_end(args);
}

/* NULL if the settings that were played differ in it. */
static const struct setting_result *shared_system(const struct result *result)
{
	const struct setting_result *first = NULL;

	vec_each(setting, &result->settings) {
		if (!setting->rounds.len)
			continue;
		first = first ?: setting;
		if (strcmp(setting->kernel, first->kernel) != 0 ||
		    strcmp(setting->scheduler, first->scheduler) != 0)
			return NULL;
	}
	return first;
}

static int rate_decimals(double per_s)
{
	return per_s >= 1000 ? 0 : per_s >= 10 ? 1 : 2;
}

struct phrase wording_heading(const struct result *result)
{
	const struct setting_result *system = shared_system(result);
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s: ", text_name(result->file).text);
	if (result->is_program)
		phrase_append(&phrase, "%s",
			      result->is_proof ? "the program and its replay"
					       : "the program's own score");
	else
		phrase_append(&phrase, "%s loop, scored for %s after %s",
			      result->open_loop ? "open" : "closed",
			      text_duration(result->duration_ns).text,
			      text_duration(result->warm_up_ns).text);
	if (result->max_p99_ns)
		phrase_append(&phrase, ", at the highest load with p99 within %s",
			      text_duration(result->max_p99_ns).text);
	if (system)
		phrase_append(&phrase, ", on Linux %s (%s scheduler)",
			      text_name(system->kernel).text, text_name(system->scheduler).text);
	return phrase;
}

static bool loses_units(const struct result *result)
{
	vec_each(setting, &result->settings) {
		if (setting->total.lost)
			return true;
	}
	return false;
}

/* A few units are always in flight, so it takes more than that to be worth a column. */
static bool is_overloaded(const struct result *result)
{
	vec_each(setting, &result->settings) {
		if (setting->total.unfinished >
		    (int64_t)setting->rounds.len + setting->total.units / 100)
			return true;
	}
	return false;
}

static void add_headings(struct table *table, const struct result *result)
{
	if (result->is_program) {
		table_add(table, "setting\trounds\tscore");
		return;
	}
	table_add(table, "setting\trounds%s\t%s/s", result->max_p99_ns ? "\tload" : "",
		  text_name(result->unit).text);
	if (result->traced_per_s)
		table_add(table, "traced");
	if (result->has_metric[METRIC_P99])
		table_add(table, "p50\tp99\tp99.9\tmax");
	if (result->periodic)
		table_add(table, "missed deadlines");
	if (loses_units(result))
		table_add(table, "lost");
	if (is_overloaded(result))
		table_add(table, "unfinished");
	if (!shared_system(result))
		table_add(table, "kernel\tscheduler");
}

static void add_row(struct table *table, const struct result *result,
		    const struct setting_result *setting)
{
	const struct score *total = &setting->total;
	double score = result->has_metric[METRIC_THROUGHPUT] ? total->throughput
							     : total->latency_ns[LATENCY_P99];

	table_add(table, "%s\t%zu", text_name(setting->name).text, setting->rounds.len);
	if (!setting->rounds.len) {
		table_add(table, "%s", setting->is_overloaded ? "overloaded" : "-");
		table_skip_to_last(table, 0);
		return;
	}
	if (result->max_p99_ns)
		table_add(table, "%.3g", total->load);
	/* In a proof, only the replay counts units, and only its score is known to be a time. */
	if (result->is_proof && !result->has_metric[METRIC_THROUGHPUT] && total->units)
		table_add(table, "%s", text_duration(score).text);
	else
		table_add(table, score < 0.1 ? "%.*g" : "%.*f", rate_decimals(score), score);
	if (result->is_program)
		return;
	if (result->traced_per_s)
		table_add(table, "%.*f", rate_decimals(result->traced_per_s), result->traced_per_s);
	for (int i = 0; result->has_metric[METRIC_P99] && i < LATENCY_COUNT; i++)
		table_add(table, "%s", text_duration(total->latency_ns[i]).text);
	if (result->periodic)
		table_add(table, "%" PRId64 " (%.1f%%)", total->missed_deadlines,
			  100 * score_missed_share(total));
	if (loses_units(result))
		table_add(table, "%.1f%%", 100 * score_lost_share(total));
	if (is_overloaded(result))
		table_add(table, "%" PRId64, total->unfinished);
	if (!shared_system(result))
		table_add(table, "%s\t%s", text_name(setting->kernel).text,
			  text_name(setting->scheduler).text);
}

void wording_scores(struct score_table *scores, const struct result *result)
{
	*scores = (struct score_table){ .table.alignment = scores->alignment };
	add_headings(&scores->table, result);
	memset(scores->alignment, 'r', scores->table.cells.len);
	scores->alignment[0] = 'l';
	vec_each(setting, &result->settings)
		add_row(&scores->table, result, setting);
}

struct phrase wording_pair(const struct result *result, const struct setting_result *setting)
{
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s against %s", text_name(setting->name).text,
		      text_name(result->settings.at[setting->baseline].name).text);
	return phrase;
}

const char *wording_metric(const struct result *result, enum metric metric)
{
	return result->is_program ? "score" : metric == METRIC_P99 ? "p99" : "throughput";
}

struct short_text wording_ratio(double multiple)
{
	struct short_text text;

	snprintf(text.text, sizeof(text.text), multiple >= 10 ? "x%.0f" : "%+.1f%%",
		 multiple >= 10 ? fmin(multiple, 1e15) : 100 * (multiple - 1));
	return text;
}

struct phrase wording_change(const struct result *result, const struct change *change)
{
	static const char *const verdicts[] = { "inconclusive", "the same", "better", "worse" };
	struct phrase phrase = { "" };

	phrase_append(&phrase, "%s", verdicts[change->verdict]);
	if (change->verdict == VERDICT_SAME)
		phrase_append(&phrase, " within %g%%", 100 * result_margin(result));
	phrase_append(&phrase, ": %s",
		      change->ratio ? wording_ratio(change->ratio).text : "no score");
	if (change->has_interval)
		phrase_append(&phrase, " (95%% interval %s to %s)", wording_ratio(change->low).text,
			      wording_ratio(change->high).text);
	else if (change->ratio)
		phrase_append(&phrase, "; an interval takes 2 rounds or more");
	if (change->is_confounded)
		phrase_append(&phrase,
			      "; one of the two failed, or met another load on the machine");
	else if (change->has_interval && !change->verdict)
		phrase_append(&phrase, "; to see it would take %s %u rounds",
			      change->rounds_needed ? "about" : "over",
			      change->rounds_needed ?: MOST_ROUNDS);
	return phrase;
}

void wording_agreement(struct table *table, const struct result *result)
{
	enum metric metric = !result->has_metric[METRIC_THROUGHPUT];

	*table = (struct table){ .alignment = "lrrl" };
	table_add(table, "setting\tprogram\treplay\tthe replay");
	vec_each(setting, &result->settings) {
		const struct setting_result *real =
			setting->counterpart ? &result->settings.at[setting->counterpart - 1]
					     : NULL;
		struct change gap = real ? result_agreement(result, setting) : (struct change){ 0 };

		if (!real)
			continue;
		table_add(table, "%s\t%s\t%s", text_name(strchr(setting->name, ' ') + 1).text,
			  real->against_baseline[metric].ratio
				  ? wording_ratio(real->against_baseline[metric].ratio).text
				  : "-",
			  setting->against_baseline[metric].ratio
				  ? wording_ratio(setting->against_baseline[metric].ratio).text
				  : "-");
		if (gap.verdict == VERDICT_SAME)
			table_add(table, "agrees within %g%%",
				  100 * (result->margin ?: AGREEMENT_MARGIN));
		else if (gap.has_interval)
			table_add(table, "%s by %s (%s to %s)",
				  gap.verdict ? "differs" : "may differ",
				  wording_ratio(gap.ratio).text, wording_ratio(gap.low).text,
				  wording_ratio(gap.high).text);
		else
			table_add(table, "needs 2 rounds or more");
	}
}

struct phrase wording_remarks(const struct result *result, const struct setting_result *setting)
{
	uint32_t wild =
		MAX(setting->wild_rounds[METRIC_THROUGHPUT], setting->wild_rounds[METRIC_P99]);
	struct phrase phrase = { "" };

	if (setting->failure)
		phrase_append(&phrase, "; %s: %s",
			      setting->is_overloaded ? "overloaded" : "incomplete",
			      setting->failure);
	if (wild)
		phrase_append(&phrase, "; %u wild round%s left out", wild,
			      wild == 1 ? " is" : "s are");
	if (result->periodic && score_missed_share(&setting->total) > NOTED_MISSED_SHARE)
		phrase_append(&phrase, "; it misses %.0f%% of its deadlines",
			      100 * score_missed_share(&setting->total));
	if (setting->total.foreign_share > NOTED_FOREIGN_SHARE)
		phrase_append(&phrase, "; the machine was busy: others took %.0f%% of its CPUs",
			      100 * setting->total.foreign_share);
	if (*phrase.text) {
		struct phrase remarks = phrase;

		*phrase.text = '\0';
		phrase_append(&phrase, "%s:%s", text_name(setting->name).text, remarks.text + 1);
		text_printable(phrase.text, sizeof(phrase.text), phrase.text);
	}
	return phrase;
}
