// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/explanation.h"

#include <math.h>

#include "report/results/markup.h"

#define NOTED_CHANGE 0.05 /* of all the time of a unit */
#define NOTED_FACTOR 1.5
#define NOTED_CPUS 0.05
#define NOTED_THROTTLING 0.01
#define NOTED_GROUP_SHARE 0.01

enum {
	BAR_WIDTH = 640,
	BAR_ROW = 44
};

static const char *const time_names[] = { "on a CPU", "waiting for a CPU", "waiting for locks" };

static double known(double amount)
{
	return isnan(amount) ? 0 : amount;
}

static double group_ns(const struct group_usage *group)
{
	return known(group->amounts[USAGE_RUN]) + known(group->amounts[USAGE_RUNQUEUE]) +
	       known(group->amounts[USAGE_LOCKS]);
}

static double setting_ns(const struct setting_result *setting)
{
	double sum_ns = 0;

	vec_each(group, &setting->groups)
		sum_ns += group_ns(group);
	return sum_ns;
}

static const double *amounts_of(const struct setting_result *setting, const char *name)
{
	static const double none[USAGE_COUNT];

	vec_each(group, &setting->groups) {
		if (strcmp(group->name, name) == 0)
			return group->amounts;
	}
	return none;
}

struct name_text explanation_unit(const struct result *result)
{
	const char *unit = !result->has_metric[METRIC_THROUGHPUT] ? "second"
			   : result->is_program			  ? "unit"
								  : result->unit;
	struct name_text text;
	int length = (int)strlen(unit);

	snprintf(text.text, sizeof(text.text), "each %.*s",
		 MIN(length - (length && unit[length - 1] == 's'), 50), unit);
	text_printable(text.text, sizeof(text.text), text.text);
	return text;
}

/* `what` is as in "is preempted". Returns whether that changed enough to say. */
static bool tell_factor(struct phrase *phrase, const char *what, double before, double after)
{
	double factor = ratio(known(after), known(before));

	if (!(after > NOTED_FACTOR * before || before > NOTED_FACTOR * after) ||
	    MAX(before, after) < NOTED_GROUP_SHARE / 100)
		return false;
	if (factor > 1)
		phrase_append(phrase, ", %s %.*f times as often", what, factor < 3, factor);
	else
		phrase_append(phrase, ", %s %.2g times a unit instead of %.2g", what, after,
			      before);
	return true;
}

static void tell_cause(struct phrase *phrase, const struct setting_result *before,
		       const struct setting_result *after)
{
	const struct score *a = &before->total, *b = &after->total;

	if (fabs(b->throttled_share - a->throttled_share) > NOTED_THROTTLING)
		phrase_append(phrase,
			      ": the quota throttles it in %.0f%% of its periods, against %.0f%%",
			      100 * b->throttled_share, 100 * a->throttled_share);
	else if (before->cpus && after->cpus && before->cpus != after->cpus)
		phrase_append(phrase, ": it has %u CPU%s instead of %u", after->cpus,
			      after->cpus == 1 ? "" : "s", before->cpus);
	else if (fabs(b->neighbour_cpus - a->neighbour_cpus) > NOTED_CPUS)
		phrase_append(phrase, ": the neighbour beside it takes %.2f CPUs, against %.2f",
			      b->neighbour_cpus, a->neighbour_cpus);
}

struct phrase explain_change(const struct result *result, const struct setting_result *setting)
{
	const struct setting_result *baseline = &result->settings.at[setting->baseline];
	const struct group_usage *group = NULL;
	double most_ns = NOTED_CHANGE * MIN(setting_ns(baseline), setting_ns(setting));
	enum usage_kind kind = USAGE_RUN;
	struct phrase phrase = { "" };
	const double *before;
	double lock_ns;

	vec_each(each, &setting->groups) {
		for (enum usage_kind time = USAGE_RUN; baseline->groups.len && time <= USAGE_LOCKS;
		     time++) {
			double change_ns =
				each->amounts[time] - amounts_of(baseline, each->name)[time];

			if (!(fabs(change_ns) > fabs(most_ns)))
				continue;
			most_ns = change_ns;
			group = each;
			kind = time;
		}
	}
	if (!group)
		return phrase;
	before = amounts_of(baseline, group->name);
	phrase_append(&phrase, "%s %s %s %s%s in `%s`", explanation_unit(result).text,
		      kind == USAGE_RUN ? "runs" : "waits", text_duration(fabs(most_ns)).text,
		      most_ns > 0 ? "longer" : "less",
		      (const char *[]){ "", " for a CPU", " for locks" }[kind], group->name);
	if (!tell_factor(&phrase,
			 kind == USAGE_LOCKS ? "where lock holders are preempted"
					     : "which is preempted",
			 before[USAGE_PREEMPTIONS], group->amounts[USAGE_PREEMPTIONS]) &&
	    !tell_factor(&phrase, "which blocks", before[USAGE_BLOCKS],
			 group->amounts[USAGE_BLOCKS]))
		tell_factor(&phrase, "which migrates", before[USAGE_MIGRATIONS],
			    group->amounts[USAGE_MIGRATIONS]);
	/* Threads that spin or queue behind a preempted holder also wait for a CPU. */
	lock_ns = group->amounts[USAGE_LOCKS] - before[USAGE_LOCKS];
	if (kind != USAGE_LOCKS && lock_ns * most_ns > 0 &&
	    fabs(lock_ns) > NOTED_CHANGE * MAX(setting_ns(baseline), setting_ns(setting)))
		phrase_append(&phrase, ", and waits %s %s for locks%s",
			      text_duration(fabs(lock_ns)).text, lock_ns > 0 ? "longer" : "less",
			      group->amounts[USAGE_PREEMPTIONS] >
					      NOTED_FACTOR * before[USAGE_PREEMPTIONS]
				      ? " whose holders are preempted"
				      : "");
	tell_cause(&phrase, baseline, setting);
	return phrase;
}

static bool waits_for_locks(const struct result *result)
{
	vec_each(setting, &result->settings) {
		vec_each(group, &setting->groups) {
			if (group->amounts[USAGE_LOCKS] > 0)
				return true;
		}
	}
	return false;
}

void explanation_table(struct score_table *usage, const struct result *result)
{
	bool has_locks = waits_for_locks(result);
	struct table *table = &usage->table;

	*usage = (struct score_table){ .table.alignment = has_locks ? "llrrrrrr" : "llrrrrr" };
	vec_each(setting, &result->settings) {
		const char *name = setting->name;

		vec_each(group, &setting->groups) {
			if (group_ns(group) <= NOTED_GROUP_SHARE * setting_ns(setting))
				continue;
			if (!table->cells.len)
				table_add(
					table,
					"%s\tgroup\tCPU time\tCPU wait%s\tblocks\tpreemptions\tmigrations",
					explanation_unit(result).text,
					has_locks ? "\tlock wait" : "");
			table_add(table, "%s\t%s", text_name(name).text, group->name);
			name = "";
			for (enum usage_kind kind = 0; kind < USAGE_COUNT; kind++) {
				double amount = group->amounts[kind];

				if (kind <= USAGE_LOCKS && (kind != USAGE_LOCKS || has_locks))
					table_add(table, "%s",
						  isnan(amount) ? "-" : text_duration(amount).text);
				else if (kind > USAGE_LOCKS)
					table_add(table,
						  isnan(amount)	 ? "-"
						  : amount < 100 ? "%.2g"
								 : "%.0f",
						  amount);
			}
		}
	}
}

static void draw_bar(FILE *out, const struct setting_result *setting, size_t y, double most_ns)
{
	double x = 0;

	fprintf(out, "<text y='%zu'>", y + 14);
	markup_text(out, text_name(setting->name).text);
	fprintf(out, ": %s</text>\n", text_duration(setting_ns(setting)).text);
	for (enum usage_kind kind = USAGE_RUN; kind <= USAGE_LOCKS; kind++) {
		vec_each(group, &setting->groups) {
			double width = BAR_WIDTH * ratio(known(group->amounts[kind]), most_ns);
			struct phrase title = { "" };

			if (width < 0.5)
				continue;
			phrase_append(&title, "%s: %s %s", group->name,
				      text_duration(group->amounts[kind]).text, time_names[kind]);
			fprintf(out,
				"<rect x='%.1f' y='%zu' width='%.1f' height='20' fill='%s' stroke='Canvas'>",
				x, y + 19, width, markup_colour(kind));
			markup_element(out, "title", title.text);
			fprintf(out,
				"</rect><text x='%.1f' y='%zu' fill='white' pointer-events='none'>",
				x + 4, y + 34);
			markup_text(out, width > 8.0 * (double)strlen(group->name) + 8 ? group->name
										       : "");
			fputs("</text>\n", out);
			x += width;
		}
	}
}

void explanation_svg(FILE *out, const struct result *result)
{
	size_t y = 0;
	double most_ns = 0;

	vec_each(setting, &result->settings)
		most_ns = fmax(most_ns, setting_ns(setting));
	fprintf(out,
		"<svg viewBox='0 0 %d %zu' role='img' aria-label='Time by group' fill='currentColor' font-size='13'>\n",
		BAR_WIDTH, (result->settings.len + 1) * BAR_ROW);
	vec_each(setting, &result->settings) {
		draw_bar(out, setting, y, most_ns);
		y += BAR_ROW;
	}
	for (int kind = USAGE_RUN; kind < USAGE_LOCKS + waits_for_locks(result); kind++)
		fprintf(out,
			"<rect x='%d' y='%zu' width='12' height='12' fill='%s'/><text x='%d' y='%zu'>%s</text>\n",
			kind * 170, y + 10, markup_colour(kind), kind * 170 + 18, y + 21,
			time_names[kind]);
	fputs("</svg>\n", out);
}
