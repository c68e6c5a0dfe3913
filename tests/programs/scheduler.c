// SPDX-License-Identifier: GPL-2.0-or-later
/* scheduler: puts the machine under scheduler.bpf.c, until SIGTERM. */
#include <err.h>
#include <signal.h>

#include <scheduler.skel.h>

int main(void)
{
	struct scheduler_bpf *scheduler;
	struct bpf_link *link;
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	scheduler = scheduler_bpf__open_and_load();
	link = scheduler ? bpf_map__attach_struct_ops(scheduler->maps.fifo) : NULL;
	if (!link)
		err(1, "cannot start the scheduler");
	sigwaitinfo(&stop, NULL);
	bpf_link__destroy(link);
	scheduler_bpf__destroy(scheduler);
	return 0;
}
