// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/program_player.h"

#include <ctype.h>
#include <math.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"
#include "replay/rtapp_program.h"

struct printed {
	char *match; /* the last */
	char *last_line;
};

static void printed_deinit(struct printed *printed)
{
	free(printed->match);
	free(printed->last_line);
}

/* By lines, since the output may be long, and need not be all text. */
static void read_output(struct printed *printed, int fd, const regex_t *pattern)
{
	AUTO_FREE char *path = descriptor_path(fd), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		regmatch_t found[2];

		for (char *rest = line, *part; (part = strsep(&rest, "\r\n")) && (*part || rest);) {
			for (const char *at = part;
			     *at && regexec(pattern, at, 2, found, at > part ? REG_NOTBOL : 0) == 0;
			     at += MAX(found[0].rm_eo, 1)) {
				const regmatch_t *number = &found[pattern->re_nsub > 0];

				if (number->rm_so < 0)
					continue;
				free(printed->match);
				printed->match =
					must_printf("%.*s", (int)(number->rm_eo - number->rm_so),
						    at + number->rm_so);
			}
			if (*part) {
				free(printed->last_line);
				printed->last_line = must_strdup(part);
			}
		}
	}
	if (file)
		fclose(file);
}

static struct error *read_score(const char *name, const struct printed *printed, double *score)
{
	char *end = NULL;

	if (!printed->match)
		return error_coded(ERROR_NO_SCORE,
				   "%s printed no score; its last line was '%.200s'", name,
				   printed->last_line ?: "");
	*score = strtod(printed->match, &end);
	if (end == printed->match || end[strspn(end, " \t.")] || !isfinite(*score))
		return error_coded(ERROR_NO_SCORE,
				   "%s gave the score '%.60s', which is not a plain number", name,
				   printed->match);
	if (*score < LEAST_SCORE)
		return error_coded(
			ERROR_NOTHING_SCORED,
			"%s gave the score %s, and only scores above zero can be compared", name,
			printed->match);
	return NULL;
}

struct error *program_play(const struct scored_program *program,
			   const struct supervision *supervision, struct outcome *outcome)
{
	CLEANUP(printed_deinit) struct printed printed = { 0 };
	CLEANUP(close_fd) int fd = -1;
	struct supervision whole = *supervision;
	struct process process = { 0 };
	const char *name = program->argv[0];
	struct error *error;

	whole.timeout_ns = program->timeout_ns;
	TRY(file_temporary(&fd));
	TRY(supervised_start(&process,
			     (struct process_options){ .argv = program->argv,
						       .output_fd = fd,
						       .own_group = true,
						       .params = &supervision->setting->all },
			     supervision));
	error = supervise(&process, &whole, outcome);
	process_end(&process, COMMAND_PATIENCE_NS);
	TRY(error);
	read_output(&printed, fd, program->score);
	if (process.status)
		return process_failure(&process, name, printed.last_line ?: "");
	return read_score(name, &printed,
			  program->lower_is_better ? &outcome->score.latency_ns[LATENCY_P99]
						   : &outcome->score.throughput);
}
