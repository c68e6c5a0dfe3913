// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/results/markup.h"

static const char head[] =
	"<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
	"<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
	"<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<style>\n"
	":root { color-scheme: light dark }\n"
	"body { font: 15px/1.5 system-ui, sans-serif; max-width: 82em; margin: 2em auto; padding: 0 1em }\n"
	"p, dd { max-width: 62em; overflow-wrap: anywhere }\n"
	"h1 { font-size: 1.5em } h2 { font-size: 1.1em; margin: 1.6em 0 .4em }\n"
	"table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: .3em .6em; border-bottom: 1px solid #8886; text-align: right; white-space: nowrap }\n"
	"tr > :first-child { text-align: left; padding-left: 0 }\n"
	"dl { display: grid; grid-template-columns: 7em 1fr; margin: 0 } dd { margin: 0 }\n"
	"tr > :first-child { position: sticky; left: 0; background: Canvas }\n"
	"svg { max-width: 48em } svg.tail { max-width: 30em }\n"
	"th { white-space: normal }\n"
	"@media (max-width: 1050px) {\n"
	"  tbody { display: block } tr:first-child { display: none }\n"
	"  tr { display: flex; flex-wrap: wrap; padding: .3em 0; border-bottom: 1px solid #8886 }\n"
	"  td { padding: 0 1em 0 0; border: 0; text-align: left; white-space: normal; overflow-wrap: anywhere }\n"
	"  td:first-child { font-weight: 600 } td:empty { display: none }\n"
	"  td:not(:first-child)::before { content: attr(data-label) ' '; color: GrayText }\n"
	"}\n"
	"</style>\n";

void markup_text(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

void markup_element(FILE *out, const char *tag, const char *text)
{
	fprintf(out, "<%s>", tag);
	markup_text(out, text);
	fprintf(out, "</%s>", tag);
}

void markup_begin_page(FILE *out, const char *title)
{
	fputs(head, out);
	markup_element(out, "title", title);
}

void markup_table(FILE *out, struct table *table)
{
	size_t columns = strlen(table->alignment);

	fputs("<table>", out);
	for (size_t i = 0; i < table->cells.len; i++) {
		if (i % columns == 0)
			fputs("\n<tr>", out);
		/* On a narrow screen a row wraps, and each cell shows its column's name. */
		fputs(i < columns ? "<th data-label='" : "<td data-label='", out);
		markup_text(out, table->cells.at[i % columns]);
		fputs("'>", out);
		markup_text(out, table->cells.at[i]);
		fputs(i < columns ? "</th>" : "</td>", out);
	}
	fputs("\n</table>\n", out);
	table_clear(table);
}

const char *markup_colour(size_t series)
{
	static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73",
					       "#cc79a7", "#e69f00", "#56b4e9" };

	return colours[series % ARRAY_SIZE(colours)];
}
