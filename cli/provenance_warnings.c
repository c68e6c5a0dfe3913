// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/provenance_warnings.h"

#include "cli/terminal.h"
#include "core/machine.h"

static bool is_other(const char *traced, const char *here)
{
	return *traced && *here && strcmp(traced, here) != 0;
}

void warn_of_other_cpus(const struct app_file *file, const struct machine *traced)
{
	const char *model = *file->provenance.cpu_model || !traced ? file->provenance.cpu_model
								   : traced->cpu_model;
	uint32_t cpus =
		file->provenance.cpus || !traced ? file->provenance.cpus : traced->online_cpus;
	CLEANUP(machine_deinit) struct machine here;

	machine_describe(&here, "");
	if (cpus && cpus != here.online_cpus && !file->provenance.for_cpus)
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
	const char *kernel = *file->provenance.kernel ? file->provenance.kernel : traced->kernel;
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
	const struct provenance *provenance = &file->provenance;
	AUTO_FREE char *options = NULL;
	size_t size;
	FILE *out = open_memstream(&options, &size);

	if (!out)
		out_of_memory();
	if (provenance->scale_work != 1)
		fprintf(out, " --scale-work %g", provenance->scale_work);
	if (provenance->scale_rate != 1)
		fprintf(out, " --scale-rate %g", provenance->scale_rate);
	if (provenance->clients)
		fprintf(out, " --clients %u", provenance->clients);
	if (provenance->for_cpus)
		fprintf(out, " --for-cpus %u", provenance->for_cpus);
	if (provenance->threads) {
		json_object_object_foreach(provenance->threads, group, count) {
			fprintf(out, " --threads %s=%d", group, json_object_get_int(count));
		}
	}
	fclose(out);
	if (size)
		notify(&terminal, NOTICE_WARNING, "%s was made with%.500s, so %s", file->name,
		       options, consequence);
}
