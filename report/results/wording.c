// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/wording.h"

#include <inttypes.h>
#include <stdarg.h>

static PRINTF_LIKE(2) void append(struct phrase *phrase, const char *format, ...)
{
	size_t length = strlen(phrase->text);
	va_list args;

	va_start(args, format);
	vsnprintf(phrase->text + length, sizeof(phrase->text) - length, format, args);
	va_end(args);
}

static bool shares_one_system(const struct result *result)
{
	vec_each(setting, &result->settings) {
		if (strcmp(setting->kernel, result->settings.at->kernel) != 0 ||
		    strcmp(setting->scheduler, result->settings.at->scheduler) != 0)
			return false;
	}
	return true;
}

static int rate_decimals(double per_s)
{
	return per_s >= 1000 ? 0 : per_s >= 10 ? 1 : 2;
}

struct phrase wording_heading(const struct result *result)
{
	const struct setting_result *first = result->settings.at;
	struct phrase phrase = { "" };

	append(&phrase, "%s: %s loop, scored for %s after %s", text_name(result->file).text,
	       result->open_loop ? "open" : "closed", text_duration(result->duration_ns).text,
	       text_duration(result->warm_up_ns).text);
	if (shares_one_system(result))
		append(&phrase, ", on Linux %s (%s scheduler)", text_name(first->kernel).text,
		       text_name(first->scheduler).text);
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
	table_add(table, "setting\trounds\t%s/s", text_name(result->unit).text);
	if (result->traced_per_s)
		table_add(table, "traced");
	if (result->has_latency)
		table_add(table, "p50\tp99\tp99.9\tmax");
	if (result->periodic)
		table_add(table, "missed deadlines");
	if (loses_units(result))
		table_add(table, "lost");
	if (is_overloaded(result))
		table_add(table, "unfinished");
	if (!shares_one_system(result))
		table_add(table, "kernel\tscheduler");
}

static void add_row(struct table *table, const struct result *result,
		    const struct setting_result *setting)
{
	const struct score *total = &setting->total;

	table_add(table, "%s\t%zu\t%.*f", text_name(setting->name).text, setting->rounds.len,
		  rate_decimals(total->throughput), total->throughput);
	if (result->traced_per_s)
		table_add(table, "%.*f", rate_decimals(result->traced_per_s), result->traced_per_s);
	for (int i = 0; result->has_latency && i < LATENCY_COUNT; i++)
		table_add(table, "%s", text_duration(total->latency_ns[i]).text);
	if (result->periodic)
		table_add(table, "%" PRId64 " (%.1f%%)", total->missed_deadlines,
			  100 * score_missed_share(total));
	if (loses_units(result))
		table_add(table, "%.1f%%", 100 * score_lost_share(total));
	if (is_overloaded(result))
		table_add(table, "%" PRId64, total->unfinished);
	if (!shares_one_system(result))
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

	append(&phrase, "%s against %s", text_name(setting->name).text,
	       text_name(result->settings.at[setting->baseline].name).text);
	return phrase;
}

const char *wording_metric(enum metric metric)
{
	return metric == METRIC_P99 ? "p99" : "throughput";
}

static void append_ratio(struct phrase *phrase, double multiple)
{
	if (multiple >= 10)
		append(phrase, "x%.0f", multiple);
	else
		append(phrase, "%+.1f%%", 100 * (multiple - 1));
}

struct phrase wording_change(const struct change *change, enum metric metric)
{
	bool better = (change->ratio > 1) == (metric == METRIC_THROUGHPUT);
	struct phrase phrase = { "" };

	if (change->has_interval)
		append(&phrase, "%s: ",
		       !change->differs ? "no difference"
		       : better		? "better"
					: "worse");
	append_ratio(&phrase, change->ratio);
	if (!change->has_interval) {
		append(&phrase, ", which may be noise: an interval takes 2 rounds or more");
		return phrase;
	}
	append(&phrase, " (95%% interval ");
	append_ratio(&phrase, change->low);
	append(&phrase, " to ");
	append_ratio(&phrase, change->high);
	append(&phrase, ")");
	if (!change->differs)
		append(&phrase, "; to confirm it would take %s %u rounds",
		       change->rounds_needed ? "about" : "over",
		       change->rounds_needed ?: MOST_ROUNDS);
	return phrase;
}
