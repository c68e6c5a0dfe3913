// SPDX-License-Identifier: GPL-2.0-or-later
/* For LD_PRELOAD: fails the hand-offs' program at the step that $REFUSE names, "load" or "attach".
 */
#include <bpf/libbpf.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static bool refuses(const char *step, const struct bpf_program *program)
{
	return strcmp(getenv("REFUSE") ?: "", step) == 0 && bpf_program__autoload(program) &&
	       strcmp(bpf_program__name(program), "on_transfer") == 0;
}

int bpf_object__load(struct bpf_object *obj)
{
	if (!refuses("load", bpf_object__find_program_by_name(obj, "on_transfer")))
		return REAL(bpf_object__load)(obj);
	errno = EINVAL;
	return -EINVAL;
}

struct bpf_link *bpf_program__attach(const struct bpf_program *prog)
{
	if (!refuses("attach", prog))
		return REAL(bpf_program__attach)(prog);
	errno = ENOENT;
	return NULL;
}
