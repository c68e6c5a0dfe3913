// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/tail_plot.h"

#include <math.h>

#include "core/text.h"
#include "report/results/markup.h"

enum {
	LEFT = 70,
	TOP = 12,
	WIDTH = 400,
	HEIGHT = 160,
	ROW = 20,
	NINES = 4 /* the longest value stands where the 99.99th percentile would */
};

struct decades {
	int low, high; /* of nanoseconds */
};

static struct decades find_decades(const struct tail_curve *curves, size_t count)
{
	struct decades decades = { 18, 0 };

	for (const struct tail_curve *curve = curves; curve < curves + count; curve++) {
		for (size_t i = 0; i < curve->count; i++) {
			int decade = (int)log10(fmax(curve->points[i].ns, 1));

			decades = (struct decades){ MIN(decades.low, decade),
						    MAX(decades.high, decade + 1) };
		}
	}
	decades.low = MIN(decades.low, decades.high - 1);
	return decades;
}

static double x_of(double share)
{
	return LEFT + WIDTH * -log10(fmax(1 - share, pow(10, -NINES))) / NINES;
}

static double y_of(struct decades decades, double ns)
{
	return TOP + HEIGHT * (decades.high - log10(fmax(ns, 1))) / (decades.high - decades.low);
}

static void print_axes(FILE *out, struct decades decades)
{
	static const struct {
		double share;
		const char *name;
	} marks[] = {
		{ 0.5, "p50" }, { 0.9, "p90" }, { 0.99, "p99" }, { 0.999, "p99.9" }, { 1, "max" }
	};

	for (int decade = decades.low; decade <= decades.high; decade++) {
		double y = y_of(decades, pow(10, decade));

		fprintf(out,
			"<path d='M%d %.1fh%d' stroke='#8886'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>\n",
			LEFT, y, WIDTH, LEFT - 8, y + 4, text_duration(pow(10, decade)).text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		fprintf(out, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n",
			x_of(marks[i].share), TOP + HEIGHT + ROW, marks[i].name);
}

void tail_plot(FILE *out, const struct tail_curve *curves, size_t count)
{
	struct decades decades = find_decades(curves, count);

	fprintf(out,
		"<svg class='tail' viewBox='0 0 %d %zu' role='img' aria-label='Latency by percentile' fill='currentColor' font-size='13'>\n",
		LEFT + WIDTH + ROW, TOP + HEIGHT + (count + 2) * ROW);
	print_axes(out, decades);
	for (size_t i = 0; i < count; i++) {
		size_t key_y = TOP + HEIGHT + (i + 2) * ROW;

		fprintf(out, "<path fill='none' stroke='%s' stroke-width='2' d='M%d %zuh24",
			markup_colour(i), LEFT, key_y);
		for (const struct tail_point *point = curves[i].points;
		     point < curves[i].points + curves[i].count; point++)
			fprintf(out, "%c%.1f %.1f", point == curves[i].points ? 'M' : 'L',
				x_of(point->share), y_of(decades, point->ns));
		fprintf(out, "'/><text x='%d' y='%zu'>", LEFT + 32, key_y + 4);
		markup_text(out, text_name(curves[i].name).text);
		fputs("</text>\n", out);
	}
	fputs("</svg>\n", out);
}
