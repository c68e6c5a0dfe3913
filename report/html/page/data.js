// SPDX-License-Identifier: GPL-2.0-or-later
// What html.c puts in the page: `report --json`, trimmed and added to. Times are nanoseconds.

/**
 * @typedef {"run_ns" | "runqueue_ns" | "preempt_ns" | "io_ns" | "sleep_ns"} StateKey
 * @typedef {Record<StateKey | "activations", number> & {stolen_ns?: number}} Totals
 * @typedef {Totals & {id: number, tid: number, name: string, start_ns: number, end_ns: number,
 *     policy: string, priority: number, user_ns?: number, kernel_ns?: number}} Thread
 * @typedef {{count: number, p50: number, p99: number, max: number, bars: number[],
 *     bars_in_decade: number}} Histogram
 * @typedef {Totals & {name: string, role: string, threads: number[], thread_count: number,
 *     bursts: Histogram, latencies: Histogram, waited_behind: Cause[], longest_latency?: Wait,
 *     longest_burst: {thread: number, at_ns: number, length_ns: number}}} Group
 * @typedef {{waker: string, wakee: string, kind: string, via: string, count: number,
 *     waker_function?: string, wakee_function?: string}} GroupEdge
 *
 * @typedef {{name: string, kind: string, ns: number}} Cause
 * @typedef {{thread: number, at_ns: number, woken_by: string, waker: number | null,
 *     lock: boolean}} Woken
 * @typedef {Woken & {delay_ns: number, cpu: number, causes: Cause[],
 *     idle_elsewhere: {cpu: number, ns: number} | null}} Wait
 * @typedef {{chain: (Woken & {run_ns: number, waited_ns: number, longest_wait: Wait | null})[],
 *     from_ns: number, to_ns: number}} Chained
 * @typedef {Chained & {thread: number, at_ns: number, latency_ns: number}} Request
 * @typedef {{kind: string, groups: string[], per_s: number | null, hold_ns: number | null,
 *     spin_ns: number | null, blocked_ns: number, holder_preempted_ns: number}} Lock
 *
 * @typedef {{function: string, file: string, line: number, module: string, offset: number}} Frame
 * @typedef {{function: string, frames: Frame[]}} Site
 * @typedef {{thread: number, name: string, count: number, total_ns: number,
 *     stacks?: (Site & {count: number})[], stacks_omitted?: number}} Syscall
 * @typedef {Site & {thread: number, count: number, total_ns: number}} Block
 * @typedef {{waker: number, wakee: number, via: string, count: number, waker_function: string,
 *     wakee_function: string, waker_frames: Frame[], wakee_frames: Frame[]}} Wakeup
 * @typedef {{allocs: number, frees: number, alloc_bytes: number, free_bytes: number}} AllocCounts
 * @typedef {Site & {site: string}} AllocSite
 * @typedef {{stacks: (AllocSite & AllocCounts & {outstanding_bytes: number})[],
 *     stacks_omitted?: number,
 *     largest: (AllocSite & {bytes: number, thread: number})[], largest_omitted?: number,
 *     kernel_caches: (AllocCounts & {name: string})[], kernel_caches_omitted?: number}} Memory
 *
 * @typedef {{width_ns: number, unit_ns: number, lanes: string[]}} Bins
 * @typedef {[cpu: number, from: number, length: number, name: string, tid: number]} CpuInterval
 * @typedef {{stretches?: string[], thread_bins?: Bins, group_bins?: Bins, cpu_bins?: Bins,
 *     intervals: CpuInterval[], intervals_omitted: number}} Lanes
 *
 * @typedef {{version: string, trace: string, trace_duration_ns: number,
 *     from_ns: number, duration_ns: number, complete: boolean, lost: number,
 *     activations: number, run_ns: number, stacks_partial: boolean,
 *     machine: {source: string, kernel: string, arch: string, cpu_model: string, cpus: number,
 *         scheduler?: string},
 *     threads: Thread[], threads_omitted?: number,
 *     groups: Group[], groups_omitted?: number,
 *     group_edges: GroupEdge[], group_edges_omitted?: number,
 *     syscalls?: Syscall[], syscalls_omitted?: number,
 *     blocks?: Block[], blocks_omitted?: number,
 *     wakeups?: Wakeup[], wakeups_omitted?: number,
 *     worst: (Wait & Chained)[],
 *     slowest: Request[], locks: Lock[],
 *     memory?: Memory, timeline: Lanes}} Report
 */

/** @returns {Report} */
export function readReport() {
	return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/**
 * @param {Report} report
 * @returns {(id: number) => string} gives a thread's name and tid
 */
export function threadNamer(report) {
	const names = new Map(report.threads.map(({ id, name, tid }) => [id, `${name} ${tid}`]));

	return id => names.get(id) ?? `unlisted thread, id ${id}`;
}
