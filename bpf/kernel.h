// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's types, with only the fields used, and every difference between kernel versions and
 * architectures. CO-RE finds the real offsets at load time.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* The verifier can follow typed pointers itself, which is far cheaper than a helper call. */
#ifdef TYPED_POINTERS
#define READ(pointer, field) ((pointer)->field)
#define READ_BIT(pointer, field) BPF_CORE_READ_BITFIELD(pointer, field)
#else
#define READ(pointer, field) BPF_CORE_READ(pointer, field)
#define READ_BIT(pointer, field) BPF_CORE_READ_BITFIELD_PROBED(pointer, field)
#endif

enum {
	TASK_RUNNING = 0,
	TASK_UNINTERRUPTIBLE = 0x2,
	TASK_DEAD = 0x80,
	TASK_WAKING = 0x200,
	TASK_NOLOAD = 0x400,
	TASK_RTLOCK_WAIT = 0x1000,

	PF_EXITING = 0x4,
	PF_IO_WORKER = 0x10,
	PF_KTHREAD = 0x200000,

	SCHED_FIFO = 1,
	SCHED_RR = 2,
	SCHED_DEADLINE = 6,
	NICE_0_PRIORITY = 120,
	SCHED_CAPACITY_SCALE = 1024,

	NET_RX_SOFTIRQ = 3,
	HRTIMER_SOFTIRQ = 8,

	S_IFMT = 0170000,
	S_IFIFO = 0010000,
	S_IFSOCK = 0140000,

	ANON_INODE_FS_MAGIC = 0x09041934,

	AF_UNIX = 1,
	AF_INET = 2,
	AF_INET6 = 10,
	SOCK_STREAM = 1,
	IPPROTO_TCP = 6,
	MSG_PEEK = 0x2,
	MSG_ERRQUEUE = 0x2000,
	MMSGHDR_SIZE = 64,
	MMSGHDR_LENGTH_OFFSET = 56,

	TIMER_ABSTIME = 1,

	PROT_EXEC = 0x4,
	MAP_ANONYMOUS = 0x20,
	MAP_DENYWRITE = 0x800,

	SIGUSR1 = 10,
	SIGUSR2 = 12,

	FUTEX_WAIT = 0,
	FUTEX_LOCK_PI = 6,
	FUTEX_WAIT_BITSET = 9,
	FUTEX_LOCK_PI2 = 13,
	FUTEX_COMMAND_MASK = 0x7f,
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct kernfs_node {
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
};

struct cgroup_root {
	int hierarchy_id;
};

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
	struct cgroup_root *root;
};

struct list_head {
	struct list_head *next;
};

struct cgrp_cset_link {
	struct cgroup *cgrp;
	struct list_head cgrp_link;
};

struct task_group {
	struct cgroup_subsys_state css;
};

struct css_set {
	struct cgroup *dfl_cgrp;
	struct list_head cgrp_links; /* one for each hierarchy */
};

struct super_block {
	unsigned long s_magic;
};

struct inode {
	unsigned short i_mode;
	unsigned long i_ino;
	struct super_block *i_sb;
};

struct qstr {
	const unsigned char *name;
};

struct dentry {
	struct qstr d_name;
};

struct path {
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	void *private_data;
};

struct pipe_inode_info {
	unsigned int max_usage;
};

struct in6_addr {
	__u32 words[4]; /* only ever read whole */
};

typedef struct {
	struct net *net; /* with CONFIG_NET_NS */
} possible_net_t;

/* A sock begins with its sock_common, and a unix_sock or an inet_sock with its sock. */
struct sock_common {
	__u32 skc_daddr, skc_rcv_saddr;
	__u16 skc_dport;
	unsigned short skc_family;
	possible_net_t skc_net;
	struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr; /* with CONFIG_IPV6 */
};

struct sock {
	int sk_sndbuf;
	__u32 sk_max_ack_backlog;
	__u16 sk_type, sk_protocol;
};

struct socket {
	struct sock *sk;
};

struct inet_sock {
	__u16 inet_sport;
};

typedef struct {
	int counter;
} atomic_t;

struct refcount_struct {
	atomic_t refs;
};

struct unix_address {
	struct refcount_struct refcnt;
};

/* Not in the kernel's own BTF with CONFIG_UNIX=m. */
struct unix_sock {
	struct unix_address *addr;
	struct sock *peer;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

typedef struct {
	unsigned long sig[1];
} sigset_t;

struct sigpending {
	sigset_t signal;
};

struct signal_struct {
	struct sigpending shared_pending;
};

struct cfs_rq {
	int throttle_count; /* with CONFIG_CFS_BANDWIDTH */
};

struct sched_entity {
	struct cfs_rq *cfs_rq; /* with CONFIG_FAIR_GROUP_SCHED */
	__u64 sum_exec_runtime;
	unsigned char custom_slice; /* from 6.12 */
	__u64 slice;
};

struct hrtimer {
	__s64 _softexpires;
};

struct sched_dl_entity {
	__u64 dl_runtime, dl_deadline, dl_period;
	unsigned int dl_throttled : 1;
	unsigned int dl_yielded : 1;
	struct hrtimer dl_timer;
};

struct uclamp_se {
	unsigned int value : 11;
	unsigned int user_defined : 1;
};

struct cpumask {
	unsigned long bits[1];
};

struct xol_area {
	unsigned long vaddr;
};

struct uprobes_state {
	struct xol_area *xol_area;
};

struct mm_struct {
	unsigned long mmap_base, start_code, end_code, start_stack;
	struct uprobes_state uprobes_state; /* empty without CONFIG_UPROBES */
};

struct return_instance {
	unsigned long orig_ret_vaddr;
};

struct uprobe_task {
	struct return_instance *return_instances;
};

struct thread_struct {
#if defined(__TARGET_ARCH_x86)
	unsigned long fsbase;
#else
	struct {
		unsigned long tp_value;
	} uw;
#endif
};

struct task_struct {
	unsigned int __state; /* so named from 5.14, which bpf_task_pt_regs() needs anyway */
	void *stack;
	unsigned int flags;
	int on_cpu;   /* absent without CONFIG_SMP; later one byte */
	int wake_cpu; /* absent without CONFIG_SMP */
	int prio, static_prio;
	unsigned int rt_priority;
	unsigned int policy;
	struct sched_entity se;
	struct sched_dl_entity dl;
	struct uclamp_se uclamp_req[2]; /* with CONFIG_UCLAMP_TASK */
	struct cpumask cpus_mask;
	unsigned int sched_contributes_to_load : 1;
	unsigned int in_iowait : 1;
	int pid, tgid;
	struct task_struct *real_parent, *group_leader;
	struct pid *thread_pid;
	__u64 utime, stime;
	unsigned long nvcsw, nivcsw;
	char comm[16];
	struct files_struct *files;
	struct signal_struct *signal;
	sigset_t blocked;
	struct sigpending pending;
	struct css_set *cgroups;	     /* with CONFIG_CGROUPS */
	struct task_group *sched_task_group; /* with CONFIG_CGROUP_SCHED */
	int softirq_disable_cnt;	     /* with CONFIG_PREEMPT_RT */
	struct mm_struct *mm;
	struct uprobe_task *utask; /* with CONFIG_UPROBES */
	struct thread_struct thread;
};

struct bpf_iter_meta {
	struct seq_file *seq;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

#if defined(__TARGET_ARCH_x86)
struct pt_regs {
	unsigned long di, si, dx, cx, r10, orig_ax, ip, sp, bp;
};

struct thread_info {
	__u32 status;
};
#elif defined(__TARGET_ARCH_arm64)
struct pt_regs {
	__u64 regs[31];
	__u64 sp, pc, pstate, orig_x0;
	__s32 syscallno;
};

struct thread_info {
	unsigned long flags;
};
#else
#error "wlsynth traces on x86-64 and arm64"
#endif

#pragma clang attribute pop

/* Numbers from 424 on are the same everywhere. */
enum {
	NR_PIDFD_SEND_SIGNAL = 424,
	NR_IO_URING_ENTER = 426,
	NR_CLONE3 = 435,
	NR_EPOLL_PWAIT2 = 441,
	NR_FUTEX_WAITV = 449,
	NR_FUTEX_WAKE = 454,
	NR_FUTEX_WAIT = 455,
	NR_FUTEX_REQUEUE = 456,
};

/* clang-format off */
#if defined(__TARGET_ARCH_x86)

#define NR_MMAP 9
/* uretprobe and uprobe, which only the kernel's own trampolines call */
#define IS_PROBE_CALL(number) ((number) == 335 || (number) == 336)
#define NR_FUTEX 202
#define NR_CLOCK_NANOSLEEP 230
#define NR_SCHED_YIELD 24
#define NR_RECVFROM 45
#define NR_RECVMSG 47
#define NR_SPLICE 275
#define NR_RECVMMSG 299
#define NR_SENDMMSG 307
/* read, readv, preadv2 */
#define CASE_READ case 0: case 19: case 327
/* write, writev, sendfile, sendto, sendmsg, pwritev2 */
#define CASE_WRITE case 1: case 20: case 40: case 44: case 46: case 328
/* read, write, readv, writev, sendfile, splice, vmsplice, preadv2, pwritev2 */
#define CASE_TRANSFER case 0: case 1: case 19: case 20: case 40: case 275: case 278: case 327: case 328
/* connect to shutdown, accept4, recvmmsg, sendmmsg */
#define CASE_SOCKET case 42 ... 48: case 288: case 299: case 307
/* poll, select, epoll_wait, pselect6, ppoll, epoll_pwait */
#define CASE_POLL case 7: case 23: case 232: case 270: case 271: case 281
/* pause, kill, rt_sigtimedwait to rt_sigsuspend, tkill, tgkill, rt_tgsigqueueinfo */
#define CASE_SIGNAL case 34: case 62: case 128 ... 130: case 200: case 234: case 297
/* clone, fork, vfork */
#define CASE_CLONE case 56 ... 58

#define SYSCALL_NUMBER orig_ax
#define SYSCALL_ARG1 di
#define SYSCALL_ARG2 si
#define SYSCALL_ARG3 dx
#define SYSCALL_ARG4 r10
#define FUNCTION_ARG1 di
#define FUNCTION_ARG2 si
#define FUNCTION_ARG3 dx
#define FUNCTION_ARG4 cx
#define PROGRAM_COUNTER ip
#define FRAME_POINTER bp
/* Only vfork() keeps its return address in a register. */
#define LINK_REGISTER di
#define LINK_IS_RETURN_ADDRESS false
#define THREAD_POINTER thread.fsbase

#else

#define NR_MMAP 222
#define IS_PROBE_CALL(number) false
#define NR_FUTEX 98
#define NR_CLOCK_NANOSLEEP 115
#define NR_SCHED_YIELD 124
#define NR_SPLICE 76
#define NR_RECVFROM 207
#define NR_RECVMSG 212
#define NR_RECVMMSG 243
#define NR_SENDMMSG 269
/* read, readv, preadv2 */
#define CASE_READ case 63: case 65: case 286
/* write, writev, sendfile, sendto, sendmsg, pwritev2 */
#define CASE_WRITE case 64: case 66: case 71: case 206: case 211: case 287
/* read to writev, sendfile, vmsplice, splice, preadv2, pwritev2 */
#define CASE_TRANSFER case 63 ... 66: case 71: case 75: case 76: case 286: case 287
/* accept, connect, sendto, recvfrom, shutdown to recvmsg, accept4, recvmmsg, sendmmsg */
#define CASE_SOCKET case 202: case 203: case 206: case 207: case 210 ... 212: case 242: case 243: case 269
/* epoll_pwait, pselect6, ppoll */
#define CASE_POLL case 22: case 72: case 73
/* kill to tgkill, rt_sigsuspend, rt_sigtimedwait, rt_sigqueueinfo, rt_tgsigqueueinfo */
#define CASE_SIGNAL case 129 ... 131: case 133: case 137: case 138: case 240
#define CASE_CLONE case 220

#define SYSCALL_NUMBER syscallno
#define SYSCALL_ARG1 orig_x0
#define SYSCALL_ARG2 regs[1]
#define SYSCALL_ARG3 regs[2]
#define SYSCALL_ARG4 regs[3]
#define FUNCTION_ARG1 regs[0]
#define FUNCTION_ARG2 regs[1]
#define FUNCTION_ARG3 regs[2]
#define FUNCTION_ARG4 regs[3]
#define PROGRAM_COUNTER pc
#define FRAME_POINTER regs[29]
#define LINK_REGISTER regs[30]
#define LINK_IS_RETURN_ADDRESS true
#define THREAD_POINTER thread.uw.tp_value

#endif
/* clang-format on */

/* A 32-bit program numbers its system calls differently. */
static __always_inline bool in_compat_call(struct task_struct *task)
{
	/* A task_struct begins with its thread_info. */
	struct thread_info *info = (void *)task;

#if defined(__TARGET_ARCH_x86)
	enum {
		TS_COMPAT = 0x2
	};
	return READ(info, status) & TS_COMPAT;
#else
	enum {
		TIF_32BIT = 22
	};
	return READ(info, flags) & 1 << TIF_32BIT;
#endif
}

/* Stores a value that other CPUs must not see before the stores that precede it. */
static __always_inline void store_release(__u64 *place, __u64 value)
{
#if defined(__TARGET_ARCH_x86)
	asm volatile("" ::: "memory");
	*(volatile __u64 *)place = value;
#else
	__sync_lock_test_and_set(place, value);
#endif
}

static __always_inline bool is_preempt_rt(void)
{
	return bpf_core_field_exists(((struct task_struct *)0)->softirq_disable_cnt);
}

/* Such as irq/24-eth0 and irq_work/0, which do what an interrupt would on other kernels. */
static __always_inline bool task_handles_interrupts(struct task_struct *task)
{
	char name[3];

	return READ(task, flags) & PF_KTHREAD && !bpf_core_read(name, sizeof(name), &task->comm) &&
	       name[0] == 'i' && name[1] == 'r' && name[2] == 'q';
}

static __always_inline bool task_is_on_cpu(struct task_struct *task)
{
	return bpf_core_field_exists(task->on_cpu) && BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu);
}

/* The slice that a fair thread asked for, or 0. */
static __always_inline __u64 task_custom_slice(struct task_struct *task)
{
	if (!bpf_core_field_exists(task->se.custom_slice) || !BPF_CORE_READ(task, se.custom_slice))
		return 0;
	return BPF_CORE_READ(task, se.slice);
}

static __always_inline __u32 task_clamp(struct task_struct *task, int index, __u32 unset)
{
	struct uclamp_se *clamp;

	if (!bpf_core_field_exists(task->uclamp_req))
		return unset;
	clamp = (void *)task + bpf_core_field_offset(task->uclamp_req) +
		index * bpf_core_type_size(struct uclamp_se);
	if (!BPF_CORE_READ_BITFIELD_PROBED(clamp, user_defined))
		return unset;
	return BPF_CORE_READ_BITFIELD_PROBED(clamp, value);
}

static __always_inline struct cgroup *task_cgroup(struct task_struct *task)
{
	return bpf_core_field_exists(task->cgroups) ? BPF_CORE_READ(task, cgroups, dfl_cgrp) : NULL;
}

/* The CPU whose run queue it is on, or was last on. */
static __always_inline __u32 task_cpu(struct task_struct *task)
{
	return bpf_core_field_exists(task->wake_cpu) ? READ(task, wake_cpu) : 0;
}

static __always_inline bool task_is_throttled(struct task_struct *task)
{
	return bpf_core_field_exists(((struct cfs_rq *)0)->throttle_count) &&
	       BPF_CORE_READ(task, se.cfs_rq, throttle_count);
}

static __always_inline void read_comm(struct task_struct *task, char name[16])
{
#ifdef TYPED_POINTERS
	((__u64 *)name)[0] = ((const __u64 *)task->comm)[0];
	((__u64 *)name)[1] = ((const __u64 *)task->comm)[1];
#else
	bpf_core_read(name, 16, &task->comm);
#endif
}

/* Of the cgroup that the CPU controller has it in; 0 for an autogroup. */
static __always_inline __u64 task_cpu_cgroup_id(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_task_group)
		       ? BPF_CORE_READ(task, sched_task_group, css.cgroup, kn, id)
		       : 0;
}

static __always_inline __u64 socket_netns(struct sock_common *sock)
{
	return bpf_core_field_exists(sock->skc_net.net) ? (__u64)BPF_CORE_READ(sock, skc_net.net)
							: 0;
}

/* The return address that the innermost uretprobe has taken off the user stack, or 0. */
static __always_inline __u64 task_displaced_return(struct task_struct *task)
{
	struct uprobe_task *probed;
	struct return_instance *innermost;

	/* A read through NULL would do, but it takes a page fault. */
	probed = bpf_core_field_exists(task->utask) ? BPF_CORE_READ(task, utask) : NULL;
	innermost = probed ? BPF_CORE_READ(probed, return_instances) : NULL;
	return innermost ? BPF_CORE_READ(innermost, orig_ret_vaddr) : 0;
}

/* What it has put there instead. */
static __always_inline __u64 task_return_trampoline(struct task_struct *task)
{
	return BPF_CORE_READ(task, mm, uprobes_state.xol_area, vaddr);
}
