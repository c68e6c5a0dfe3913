// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * taxed: a process that pays a known share of its CPU time to a BPF program. It prints that share,
 * in percent, and then keeps paying it until it is ended.
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "core/util.h"

/* System calls that do not exist, and so do nothing but pass the tracepoint. */
enum {
	TAXED_CALL = 0x7771,
	FREE_CALL = 0x7772,
	TURNS = 20000
};

static void attach_tax(void)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_LDX | BPF_MEM | BPF_DW, .dst_reg = 2, .src_reg = 1, .off = 8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = 0 },
		{ .code = BPF_JMP | BPF_JNE | BPF_K, .dst_reg = 2, .off = 2, .imm = TAXED_CALL },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = 0, .imm = 1 },
		{ .code = BPF_JMP | BPF_JLT | BPF_K, .dst_reg = 0, .off = -2, .imm = TURNS },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = 0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "tax", "GPL", code, ARRAY_SIZE(code),
			       NULL);

	if (fd < 0 || bpf_raw_tracepoint_open("sys_enter", fd) < 0)
		err(1, "cannot attach the program");
}

static int64_t time_call(long number)
{
	int64_t start_ns = monotonic_ns();

	syscall(number);
	return monotonic_ns() - start_ns;
}

int main(void)
{
	attach_tax();
	puts("25");
	fflush(stdout);
	/* Whatever the program took this time, three times as much is spent outside it. */
	for (;;) {
		int64_t start_ns = monotonic_ns();
		int64_t tax_ns = time_call(TAXED_CALL) - time_call(FREE_CALL);

		while (monotonic_ns() < start_ns + 4 * MIN(tax_ns, 100 * NS_PER_US))
			continue;
	}
}
