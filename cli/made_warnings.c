// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/made_warnings.h"

#include "cli/terminal.h"
#include "core/machine.h"

static bool is_other(const char *traced, const char *here)
{
	return *traced && *here && strcmp(traced, here) != 0;
}

void warn_of_other_cpus(const struct app_file *file, const struct machine *traced)
{
	const char *model =
		*file->made.cpu_model || !traced ? file->made.cpu_model : traced->cpu_model;
	uint32_t cpus = file->made.cpus || !traced ? file->made.cpus : traced->online_cpus;
	CLEANUP(machine_deinit) struct machine here;

	machine_describe(&here, "");
	if (cpus && cpus != here.online_cpus && !file->made.for_cpus)
		notify(&terminal, NOTICE_WARNING,
		       "the program was traced on %u CPU%s, and this machine has %u, so its threads will not wait as they did there; see emit's --for-cpus",
		       cpus, cpus == 1 ? "" : "s", here.online_cpus);
	if (is_other(model, here.cpu_model))
		notify(&terminal, NOTICE_WARNING,
		       "the program was traced on another CPU model (%.100s; here %.100s), so its work and wake-ups may take other times",
		       model, here.cpu_model);
}

void warn_of_other_kernel(const struct app_file *file, const struct machine *traced)
{
	const char *kernel = *file->made.kernel ? file->made.kernel : traced->kernel;
	CLEANUP(machine_deinit) struct machine here;

	machine_describe(&here, "");
	if (is_other(kernel, here.kernel))
		notify(&terminal, NOTICE_WARNING,
		       "the program was traced on kernel %.100s, and this is %s, so part of the error may be the kernel's",
		       kernel, here.kernel);
	/* A trace without a name may be older than that field. */
	if (traced->scheduler && is_other(traced->scheduler, here.scheduler ?: "built-in"))
		notify(&terminal, NOTICE_WARNING,
		       "the program was traced under the scheduler %.100s, and this is %s, so part of the error may be the scheduler's",
		       traced->scheduler, here.scheduler ?: "the built-in one");
}

void warn_of_what_ifs(const struct app_file *file, const char *consequence)
{
	const struct made *made = &file->made;
	AUTO_FREE char *options = NULL;
	size_t size;
	FILE *out = open_memstream(&options, &size);

	if (!out)
		out_of_memory();
	if (made->scale_work != 1)
		fprintf(out, " --scale-work %g", made->scale_work);
	if (made->scale_rate != 1)
		fprintf(out, " --scale-rate %g", made->scale_rate);
	if (made->clients)
		fprintf(out, " --clients %u", made->clients);
	if (made->for_cpus)
		fprintf(out, " --for-cpus %u", made->for_cpus);
	if (made->threads) {
		json_object_object_foreach(made->threads, group, count) {
			fprintf(out, " --threads %s=%d", group, json_object_get_int(count));
		}
	}
	fclose(out);
	if (size)
		notify(&terminal, NOTICE_WARNING, "%s was made with%.500s, so %s", file->name,
		       options, consequence);
}
