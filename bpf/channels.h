// SPDX-License-Identifier: GPL-2.0-or-later
/* Names the channel behind an open file, so that both of its ends arrive at the same key. */
#pragma once

#include "bpf/hash.h"
#include "bpf/kernel.h"
#include "bpf/transfer_events.h"

#include <bpf/bpf_endian.h>

#define LOOPBACK_NET 127
#define V4_MAPPED_PREFIX 0xffff

static __always_inline bool identify_pipe(struct file *file, struct inode *inode,
					  struct transfer_event *event)
{
	struct pipe_inode_info *pipe = BPF_CORE_READ(file, private_data);

	event->file_kind = FILE_PIPE;
	/* The inode's number tells apart pipes that had the same address in turn. */
	event->key = mix((__u64)pipe, BPF_CORE_READ(inode, i_ino));
	event->capacity = BPF_CORE_READ(pipe, max_usage);
	return true;
}

/* By name, since the address of eventfd_fops takes a readable /proc/kallsyms. */
static __always_inline bool identify_eventfd(struct file *file, struct transfer_event *event)
{
	static const char wanted[] = "[eventfd]";
	char name[sizeof(wanted)];

	bpf_probe_read_kernel(name, sizeof(name), BPF_CORE_READ(file, f_path.dentry, d_name.name));
	for (__u32 i = 0; i < sizeof(name); i++) {
		if (name[i] != wanted[i])
			return false;
	}
	event->file_kind = FILE_EVENTFD;
	event->key = (__u64)BPF_CORE_READ(file, private_data);
	return true;
}

/* 0 for an unbound socket. An accepted one shares the listener's address, so it has 2 or more. */
static __always_inline int unix_address_users(struct unix_sock *sock)
{
	struct unix_address *address = BPF_CORE_READ(sock, addr);

	return address ? BPF_CORE_READ(address, refcnt.refs.counter) : 0;
}

static __always_inline bool identify_unix(struct sock *own, struct transfer_event *event)
{
	struct sock *peer, *receiver, *sender;
	int receiver_users, sender_users;

	if (!bpf_core_type_exists(struct unix_sock))
		return false;
	peer = BPF_CORE_READ((struct unix_sock *)own, peer);
	receiver = event->is_send ? peer : own;
	sender = event->is_send ? own : peer;
	/* The destination of an unconnected socket's datagram is not kept anywhere. */
	if (!receiver)
		return false;
	event->file_kind = FILE_UNIX;
	event->key = (__u64)receiver;
	event->reverse_key = (__u64)sender;
	if (!sender)
		return true;
	receiver_users = unix_address_users((struct unix_sock *)receiver);
	sender_users = unix_address_users((struct unix_sock *)sender);
	event->capacity = BPF_CORE_READ(sender, sk_sndbuf);
	event->to_server = receiver_users > sender_users;
	/* A closed socket's address is soon used again, with another peer or for the other end. */
	if (BPF_CORE_READ(own, sk_type) == SOCK_STREAM) {
		event->key = mix(mix(event->to_server, (__u64)receiver), (__u64)sender);
		event->reverse_key =
			mix(mix(sender_users > receiver_users, (__u64)sender), (__u64)receiver);
	}
	return true;
}

struct address_hashes {
	__u64 local, remote;
	bool is_loopback;
};

/* An IPv6 socket with an IPv4 peer fills in the IPv4 fields too, so both ends use those. */
static __always_inline struct address_hashes hash_addresses(struct sock_common *sock, int family)
{
	__u32 local = BPF_CORE_READ(sock, skc_rcv_saddr), remote = BPF_CORE_READ(sock, skc_daddr);
	__u64 local6[2], remote6[2];

	if (family == AF_INET6 && bpf_core_field_exists(sock->skc_v6_daddr)) {
		bpf_core_read(local6, sizeof(local6), &sock->skc_v6_rcv_saddr);
		bpf_core_read(remote6, sizeof(remote6), &sock->skc_v6_daddr);
		if (remote6[0] || bpf_be64_to_cpu(remote6[1]) >> 32 != V4_MAPPED_PREFIX)
			return (struct address_hashes){ mix(mix(0, local6[0]), local6[1]),
							mix(mix(0, remote6[0]), remote6[1]) };
	}
	return (struct address_hashes){ mix(0, local), mix(0, remote),
					bpf_ntohl(remote) >> 24 == LOOPBACK_NET };
}

static __always_inline bool identify_tcp(struct sock *sock, int family,
					 struct transfer_event *event)
{
	struct sock_common *common = (struct sock_common *)sock;
	struct address_hashes addresses = hash_addresses(common, family);
	/* skc_num is cleared when the connection closes, which may be before the last read. */
	__u64 local = mix(addresses.local, BPF_CORE_READ((struct inet_sock *)sock, inet_sport));
	__u64 remote = mix(addresses.remote, BPF_CORE_READ(common, skc_dport));
	/* An accepted socket inherits the listener's backlog. */
	bool accepted = BPF_CORE_READ(sock, sk_max_ack_backlog);
	__u64 netns = 0, inbound, outbound;

	/* The ends of any other connection may be in two namespaces, as across a veth pair. */
	if (addresses.is_loopback || addresses.local == addresses.remote)
		netns = socket_netns(common);
	inbound = mix(mix(netns, local), remote);
	outbound = mix(mix(netns, remote), local);
	event->file_kind = FILE_TCP;
	event->key = event->is_send ? outbound : inbound;
	event->reverse_key = event->is_send ? inbound : outbound;
	event->to_server = accepted != event->is_send;
	if (event->is_send)
		event->capacity = BPF_CORE_READ(sock, sk_sndbuf);
	return true;
}

static __always_inline bool identify_socket(struct file *file, struct transfer_event *event)
{
	struct socket *socket = BPF_CORE_READ(file, private_data);
	struct sock *sock = BPF_CORE_READ(socket, sk);
	int family = BPF_CORE_READ((struct sock_common *)sock, skc_family);

	if (family == AF_UNIX)
		return identify_unix(sock, event);
	return (family == AF_INET || family == AF_INET6) &&
	       BPF_CORE_READ(sock, sk_type) == SOCK_STREAM &&
	       BPF_CORE_READ(sock, sk_protocol) == IPPROTO_TCP && identify_tcp(sock, family, event);
}

/* Fills in the channel's fields, given event->is_send. False for any other kind of file. */
static __always_inline bool identify_channel(struct file *file, struct transfer_event *event)
{
	struct inode *inode = BPF_CORE_READ(file, f_inode);

	switch (BPF_CORE_READ(inode, i_mode) & S_IFMT) {
	case S_IFIFO:
		return identify_pipe(file, inode, event);
	case S_IFSOCK:
		return identify_socket(file, event);
	default:
		return BPF_CORE_READ(inode, i_sb, s_magic) == ANON_INODE_FS_MAGIC &&
		       identify_eventfd(file, event);
	}
}
