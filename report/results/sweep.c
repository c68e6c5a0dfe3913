// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/sweep.h"

#include <math.h>

#include "report/results/markup.h"
#include "report/results/wording.h"

enum {
	KNEE_FACTOR = 3,
	BAR_COLUMNS = 48,
	PLOT_LEFT = 70,
	PLOT_TOP = 14,
	PLOT_WIDTH = 620,
	PLOT_HEIGHT = 280,
	AXIS_HEIGHT = 48,
	LEGEND_ROW = 20
};

struct scales {
	int low_decade, high_decade; /* of nanoseconds */
	double most_load;
};

static bool is_point(const struct setting_result *setting)
{
	return setting->load && setting->rounds.len;
}

bool sweep_is_present(const struct result *result)
{
	double first_load = 0;

	vec_each(setting, &result->settings) {
		if (!setting->rounds.len)
			continue;
		if (setting->load && first_load && setting->load != first_load)
			return result->has_metric[METRIC_P99] && !result->is_proof;
		first_load = first_load ?: setting->load;
	}
	return false;
}

static struct scales find_scales(const struct result *result)
{
	struct scales scales = { .low_decade = INT32_MAX };

	vec_each(setting, &result->settings) {
		for (int i = LATENCY_P50; is_point(setting) && i <= LATENCY_P99; i++) {
			int decade = (int)floor(log10(setting->total.latency_ns[i]));

			scales.low_decade = MIN(scales.low_decade, decade);
			scales.high_decade = MAX(scales.high_decade, decade + 1);
		}
		scales.most_load = MAX(scales.most_load, setting->load);
	}
	return scales;
}

/* From 0 to 1. */
static double scaled(const struct scales *scales, double ns)
{
	return (log10(ns) - scales->low_decade) / (scales->high_decade - scales->low_decade);
}

/* The setting of the series with the least load above this one, or NULL. */
static const struct setting_result *next_point(const struct result *result, const char *series,
					       double load)
{
	const struct setting_result *next = NULL;

	vec_each(setting, &result->settings) {
		if (is_point(setting) && setting->load > load &&
		    (!next || setting->load < next->load) && strcmp(setting->series, series) == 0)
			next = setting;
	}
	return next;
}

/* Where a series' p99 first leaves that of its lowest load behind. */
static struct phrase find_knee(const struct result *result, const struct setting_result *first)
{
	const struct setting_result *last = first, *next;
	struct phrase phrase = { "" };
	double limit_ns = KNEE_FACTOR * first->total.latency_ns[LATENCY_P99];

	while ((next = next_point(result, first->series, last->load)) &&
	       next->total.latency_ns[LATENCY_P99] <= limit_ns)
		last = next;
	phrase_append(&phrase, "%s: ", text_name(first->series).text);
	if (next)
		phrase_append(&phrase,
			      "latency takes off between load %g and load %g, where p99 is %s",
			      last->load, next->load,
			      text_duration(next->total.latency_ns[LATENCY_P99]).text);
	else
		phrase_append(&phrase, "p99 stays within %d times its first up to load %g",
			      KNEE_FACTOR, last->load);
	vec_each(setting, &result->settings) {
		if (!next && setting->is_overloaded &&
		    strcmp(setting->series, first->series) == 0 && setting->load > last->load) {
			phrase_append(&phrase, ", and takes off by load %g, which overloads it",
				      setting->load);
			break;
		}
	}
	return phrase;
}

void sweep_text(FILE *out, const struct result *result)
{
	struct scales scales = find_scales(result);
	struct table table = { .alignment = "lrl" };

	fprintf(out, "p99 against load (# up to p50; a log scale from %s to %s)\n",
		text_duration(pow(10, scales.low_decade)).text,
		text_duration(pow(10, scales.high_decade)).text);
	vec_each(setting, &result->settings) {
		const double *latency_ns = setting->total.latency_ns;
		char bar[BAR_COLUMNS + 2] = "";

		if (!is_point(setting))
			continue;
		memset(bar, '=',
		       1 + (size_t)(BAR_COLUMNS * scaled(&scales, latency_ns[LATENCY_P99])));
		memset(bar, '#',
		       1 + (size_t)(BAR_COLUMNS * scaled(&scales, latency_ns[LATENCY_P50])));
		table_add(&table, "  %s\t%s\t%s", text_name(setting->name).text,
			  text_duration(latency_ns[LATENCY_P99]).text, bar);
	}
	table_print(&table, out);
	vec_each(setting, &result->settings) {
		if (setting == next_point(result, setting->series, 0))
			fprintf(out, "%s\n", find_knee(result, setting).text);
	}
}

static double x_of(const struct scales *scales, double load)
{
	return PLOT_LEFT + PLOT_WIDTH * load / scales->most_load;
}

static double y_of(const struct scales *scales, double ns)
{
	return PLOT_TOP + PLOT_HEIGHT * (1 - scaled(scales, ns));
}

static void draw_axes(FILE *out, const struct result *result, const struct scales *scales)
{
	for (int decade = scales->low_decade; decade <= scales->high_decade; decade++) {
		double y = y_of(scales, pow(10, decade));

		fprintf(out, "<path d='M%d %.1fh%d' stroke='#8886'/>", PLOT_LEFT, y, PLOT_WIDTH);
		fprintf(out, "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n", PLOT_LEFT - 8,
			y + 4, text_duration(pow(10, decade)).text);
	}
	vec_each(setting, &result->settings) {
		const struct setting_result *first = result->settings.at;

		while (first->load != setting->load)
			first++;
		if (setting->load && first == setting)
			fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n",
				x_of(scales, setting->load), PLOT_TOP + PLOT_HEIGHT + 18,
				setting->load);
	}
	fprintf(out, "<text x='%d' y='%d' text-anchor='middle'>load</text>\n",
		PLOT_LEFT + PLOT_WIDTH / 2, PLOT_TOP + PLOT_HEIGHT + 36);
}

static void draw_line(FILE *out, const struct result *result, const struct scales *scales,
		      const struct setting_result *first, enum percentile percentile)
{
	const struct setting_result *point;

	fprintf(out, "<polyline fill='none' stroke='currentColor' stroke-width='2'%s points='",
		percentile == LATENCY_P50 ? " stroke-dasharray='4 4'" : "");
	for (point = first; point; point = next_point(result, first->series, point->load))
		fprintf(out, "%.1f,%.1f ", x_of(scales, point->load),
			y_of(scales, point->total.latency_ns[percentile]));
	fputs("'/>\n", out);
	for (point = first; point; point = next_point(result, first->series, point->load)) {
		fprintf(out, "<circle cx='%.1f' cy='%.1f' r='3.5'>", x_of(scales, point->load),
			y_of(scales, point->total.latency_ns[percentile]));
		markup_element(out, "title",
			       text_duration(point->total.latency_ns[percentile]).text);
		fputs("</circle>\n", out);
	}
}

void sweep_svg(FILE *out, const struct result *result)
{
	struct scales scales = find_scales(result);
	const int legend_top = PLOT_TOP + PLOT_HEIGHT + AXIS_HEIGHT;
	AUTO_VEC VEC(const struct setting_result *) firsts = { 0 };

	vec_each(setting, &result->settings) {
		if (setting == next_point(result, setting->series, 0))
			vec_push(&firsts, setting);
	}
	fprintf(out,
		"<svg viewBox='0 0 %d %zu' role='img' aria-label='Latency against load' fill='currentColor' font-size='13'>\n",
		PLOT_LEFT + PLOT_WIDTH + 30, legend_top + LEGEND_ROW * firsts.len);
	draw_axes(out, result, &scales);
	for (size_t i = 0; i < firsts.len; i++) {
		fprintf(out, "<g color='%s'>\n", markup_colour(i));
		draw_line(out, result, &scales, firsts.at[i], LATENCY_P50);
		draw_line(out, result, &scales, firsts.at[i], LATENCY_P99);
		fprintf(out,
			"<rect x='%d' y='%zu' width='20' height='4'/></g><text x='%d' y='%zu'>",
			PLOT_LEFT, legend_top + LEGEND_ROW * i + 6, PLOT_LEFT + 28,
			legend_top + LEGEND_ROW * i + 12);
		markup_text(out, text_name(firsts.at[i]->series).text);
		fputs("</text>\n", out);
	}
	fputs("</svg>\n", out);
	vec_each(first, &firsts)
		markup_element(out, "p", find_knee(result, *first).text);
}
