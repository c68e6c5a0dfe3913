// SPDX-License-Identifier: GPL-2.0-or-later
/* clang-format off */
/*
 * Every tuning constant of the model, the simulator and the lowering. Each has its unit in its name
 * or its comment, and its origin in brackets:
 *
 * [corpus: T +N]  without the rule, tests/bench/corpus predicts N points more for trace T
 * [measured]      on the machine of docs/fidelity.md, which gives the method
 * [estimate]      not measured on its own; replays with it keep their programs' pace there
 * [kernel]        Linux's own value
 * [test]          the rule is held by a unit test; the value is a round number that passes it
 * [bound]         it bounds time or memory, and is far from what the corpus needs
 *
 * A rule was measured, not its exact value: none of these was swept.
 */
#pragma once

#include "core/util.h"

/* Groups: analysis/partition.c and summary.h. All [test]: test_groups.c. */
#define TRANSIENT_LIFE_SHARE	0.25	/* of the span: a shorter life is one of a series */
#define IDLE_CPU_SHARE		0.01	/* of its life: an idle thread runs for less */
#define IDLE_ACTIVE_BINS	4	/* and is woken in no more 64ths of the span */
#define IDLE_TIMER_WAKEUPS	2	/* and no more often by a timer */
#define BUSY_CPU_SHARE		0.0005	/* of its life, and */
#define BUSY_WORK_SHARE		0.002	/* of all work: a lasting thread above both is not idle */
#define FEW_WAKEUPS		16	/* too few to judge a thread by */
#define BURST_JUMP		4.0	/* a factor between sorted mean bursts that splits a group */
#define PERIOD_JUMP		1.8	/* the same for timer periods */
#define SHORTEST_BURST_NS	(10 * NS_PER_US)  /* shorter bursts are all kernel work, and alike */
#define LONGEST_BURST_NS	(100 * NS_PER_MS) /* longer ones are too few to compare */
#define PLACE_DISTANCE		0.9	/* summed gaps in shares of wakers and wakees that split one */
#define SURE_PLACE_DISTANCE	1.9	/* the same for a thread with FEW_WAKEUPS */
#define PARTITION_ROUNDS	24	/* [bound] each tells one more pipeline stage from the next */
#define PARTITION_SPLIT		32	/* [bound] classes that one round makes of one */

/* Roles: analysis/roles.c. All [test]: test_groups.c. */
#define SIGNIFICANT_LINK_SHARE	0.05	/* of either end's activations */
#define SLEEP_DRIVE_WEIGHT	0.4	/* a sleep may be work, so it counts less than an arrival */
#define LEAST_DRIVE_SHARE	0.05	/* of a group's activations, to make it a cycle's start */
#define LEAST_OUTFLOW_SHARE	0.3	/* of its wake-ups sent and received, likewise */

/* Messages: analysis/messages.c, traffic.c and groups.c. */
#define MOST_HANDOFF_SAMPLES	64	/* [bound] that are read */
#define MOST_TRANSFERS		(1 << 19) /* [bound] past this many, no further sample is */
#define TRANSFERS_IN_A_TURN	16	/* [test] on average: more make a stream, answered or not */
#define UNANSWERED_TRANSFERS	4	/* [test] over a socket: more make a stream */
#define SOCKET_BUFFER_OVERHEAD	768	/* [kernel] bytes of a Unix socket's room that a write takes */
#define MOST_PROBE_SHARE	0.5	/* [bound] of a thread's work in the samples */
#define MESSAGES_PER_WAKEUP	0.5	/* [test] sent and received, for a thread to be known by them */
#define SIGNIFICANT_FLOW_SHARE	0.05	/* [test] of either end's messages */

/* The unit of work: analysis/unit.c, requests.c and arrivals.c. */
#define KEPT_SLICES		(1 << 15) /* [bound] in which arrivals are followed, */
#define KEPT_SLICES_AFTER	0.125	/* [test] from this share of the span on */
#define LEAST_ARRIVAL_SHARE	0.02	/* [test] of all activations, for a loop to be open */
#define LEAST_OWN_ARRIVAL_SHARE	0.25	/* [test] of a group's own, if it hands none of them on */
#define PERIODIC_CHANGE_SHARE	0.25	/* [test] of an interval: the most that the next differs by */
#define GENERATOR_WORK_SHARE	0.25	/* [test] of the unit's work: a load generator does less, */
#define GENERATOR_FAN_OUT	1.5	/* [test] and wakes fewer threads at a time */
#define MOST_ROUND_TRIPS	32	/* [bound] in a transaction */
#define LEAST_SIZE_GAP		0.1	/* [test] between round trips, for there to be transactions */
#define PERIOD_SIZE_GAP		0.25	/* [test] times that gap, between two a transaction apart */
#define STEADY_PAUSE_CHANGE	0.5	/* [test] times the intervals' change: the client has no clock */
#define LONGEST_PATH		64	/* [bound] in groups */

/* Who delayed whom: stalls/. All [bound]. */
#define MOST_PROBED_GROUPS	40	/* those that waited longest */
#define WAITING_PROBES		500	/* for each: a share is then right within about 2 points */
#define MOST_INTERRUPTS		1024	/* in one wait, whose time is taken from what they interrupted */
#define REQUEST_BATCH		(1 << 17) /* slices that are followed together */
#define MOST_CHAIN_LINKS	6
#define CHAIN_REACH_NS		(200 * NS_PER_MS) /* how far back a chain's slices are read, */
#define CHAIN_SLICES		(1 << 17) /* or for about this many activations in all */
#define CHAIN_WAIT_SHARE	0.1	/* of a stall: a wait in its chain that is longer is cut out too */
#define CUT_MARGIN_NS		(50 * NS_PER_MS) /* on either side, at least */

/* Neighbours: program/neighbours.c. All [bound]. */
#define MOST_NEIGHBOURS		16
#define MOST_NEIGHBOUR_STAYS	(1 << 21)
#define LEAST_NEIGHBOUR_SHARE	0.02	/* of the busiest one's CPU time */
#define BUSY_NEIGHBOUR_BLOCKS	0.02	/* of its stays: a busy loop's start and end are fewer */
#define NEIGHBOUR_PREEMPTION_NS	(20 * NS_PER_MS) /* after a longer one, its stays were not all kept */
#define BYTES_PER_NEIGHBOUR_STEP 400	/* of the size limit, for each activation: a quarter in all */

/* Pairing groups: metrics/comparison.c. All [test]: test_comparison.c. */
#define PAIRING_DISTANCE	0.4	/* mean relative gap beyond which two groups stay unpaired */
#define NEGLIGIBLE_WAKEUPS_PER_S 2.0	/* groups that do less than this */
#define NEGLIGIBLE_UTILISATION	1e-3	/* and this, in CPUs, are alike */

/* The timeline: sample/timeline.c. */
#define TIMELINE_ACTIVATIONS	200000	/* [bound] kept in memory */
#define TIMELINE_OVERSHOOT	4.0	/* [bound] times that, where activations come in a heap */
#define TIMELINE_STRETCHES	61	/* [bound] a prime, to stay out of step with round periods */
#define HOLE_RECORDS		64	/* [test] a smaller loss distorts no rate */
#define HOLE_SHARE		0.95	/* [test] of the span: past this, holes are not cut out */
#define CLOCK_LAG_SHARE		0.02	/* [measured] of a slice, and */
#define CLOCK_LAG_NS		(5 * NS_PER_US)	  /* this: a CPU clock further behind was stolen from */
#define LONGEST_IDLE_EXIT_NS	(100 * NS_PER_US) /* [bound] a longer delay was a run queue's */
#define MOST_AT_ONE_INSTANT	10000	/* [bound] wake-ups: more mean that the clock stood still */

/* Cohorts: sample/cohorts.c. All [test]: test_cohorts.c. */
#define MOST_COHORTS		32	/* of a group, each with a period of its own */
#define HERD_PERIOD_SHARE	0.025	/* within which half of its threads wake, if it is a herd */

/* Segments: sample/segments.c. All [corpus: python +2.8, nginx +1.9]. */
#define SEGMENT_BINS		120	/* into which the timeline is cut */
#define SHORTEST_SEGMENT_BINS	4
#define MOST_SEGMENTS		8
#define SEGMENT_FEATURES	64	/* two for each group; more groups share them */
#define SEGMENT_ACTIVATIONS	12	/* that a segment's window needs for each rate class */
#define SEGMENT_RATE_CLASSES	16	/* counted at most in that */
#define SEGMENT_CHANGE_SHARE	0.35	/* of the workload, that a change must move */
#define SEGMENT_CERTAINTY	6.0	/* standard errors by which it must stand clear */
#define SEGMENT_SCATTER_SHARE	0.6	/* of the variance, that the cuts may leave unexplained */

/* Windows: sample/windows.c, low_rate_threads.c and reshape.c. */
#define WINDOW_CANDIDATES	400	/* [corpus: nginx +5.8, pgbench +2.4] tried for each window */
#define WINDOW_SEARCH_THREADS	40000	/* [bound] candidates times threads */
#define WINDOW_CUT_SHARE	0.125	/* [test] of its length, by which a window's end may move */
#define LEAST_CUT_REACH		2	/* [test] or by this many wake-ups, in a short window */
#define WHOLE_CYCLES_SHARE	0.98	/* [test] of a span, for them to give its rate */
#define SURGE_BLOCKS		8	/* [test] blocks of wake-ups in a window's length */
#define SURGE_BLOCK_WAKEUPS	8	/* [test] in a block, at least */
#define SURGE_FACTOR		2.5	/* [test] times the median block's work */
#define SURGE_SHARE		0.04	/* [test] of a segment's time or work, to get a window */
#define SURGE_WINDOW_SHARE	0.25	/* [test] of the segment's activations, at most */
#define LOW_RATE_WAKEUPS	3.0	/* [corpus: java +1.4] a window: fewer are sampled apart */
#define LOW_RATE_SPLITS		3	/* [bound] how often that is repeated */
#define RATE_CLASSES_IN_A_GROUP	64	/* [bound] a larger group is reshaped as one */
#define RESHAPE_CUT_SHARE	0.25	/* [corpus: node +4.7] of whole bursts' work, cut by the ends */
#define RESHAPE_SCALE		2.0	/* [corpus: java +2.2] the most that work is scaled by */
#define STEADY_ACTIVATIONS	20.0	/* [test] of a periodic thread, times its spread squared */

/* Waits: sample/excerpt.c. All [test]: test_demand.c. */
#define PACED_SLEEP_CHANGE	0.5	/* sleeps vary by this share of what the intervals do, */
#define PACED_SLEEP_SHARE	0.005	/* and by this share of an interval: it keeps a pace */
#define LOST_WAKER_NS		(100 * NS_PER_US) /* past its waker's burst: that one was lost */

/* The program: program/. */
#define MOST_MUTEXES		64	/* [bound] in a component; more locks share them */
#define MOST_LOOP_MESSAGES	4096	/* [bound] that a message loop is written with */
#define WORK_QUANTILES		16	/* [test] of the work for a message, in a pool's pass */
#define LEAST_WORK_QUANTILES	8	/* [estimate] where there are many threads to write */
#define MESSAGE_WORK_SHARE	0.8	/* [test] of the unit's work, to be modelled by messages */
#define UNBALANCED_SHARE	0.25	/* [test] between what a group sends and what it receives */
#define SPIN_TURN_NS		(20 * NS_PER_US) /* [test] of work between yields, at most, in a spin */
#define LEAST_SPIN_YIELDS	3	/* [test] that make one */
#define MOST_IDLE_TASKS		8	/* [bound] in a group; more threads share one task */

/* What blocking and waking cost a thread: sim/costs.c. [measured] unless marked. */
#define HOT_BLOCK_NS		4300.0	/* to block and come back at once */
#define CACHE_COOLING_NS	500e3	/* a wait this long doubles that */
#define CACHE_COLD_NS		8e6	/* a longer one adds no more */
#define BUSY_WAKE_NS		1500.0	/* to wake a thread on a busy CPU */
#define IDLE_WAKE_NS		5500.0	/* on an idle one */
#define SWITCH_NS		1500.0	/* [estimate] to block and come back, on a CPU with other work */
#define PLAYER_STEP_NS		40.0	/* [estimate] what rt-app spends on an event */
#define ON_CPU_SHARE		0.62	/* of a sleeper's CPU clock, which starts in the interrupt */
#define SHORTEST_SLEEP_NS	3000	/* a shorter one can be over before the thread has blocked */

/* The simulator: sim/. */
#define TIMER_SLACK_NS		(50 * NS_PER_US)  /* [kernel] */
#define BASE_SLICE_NS		(700 * NS_PER_US) /* [kernel] */
#define STEP_NS			50	/* [measured] what any step takes, so that no loop is free */
#define LEAST_IDLE_SHARE	0.01	/* [bound] of the CPUs' time */
#define SIMULATED_PASSES	4	/* [test] at least, to tell a stall from a long wait */
#define STALLED_PROGRESS	0.25	/* [test] of its waits, if a task that plays once ends blocked */
#define SIMULATED_STEPS		(1 << 18) /* [bound] beyond those that are written */
#define EVENTS_PER_STEP		8.0	/* [bound] scheduler events, time slices among them */
#define RUNAWAY_FACTOR		2.0	/* [bound] times the waits that are meant, past a search's worth */
#define LONG_SIMULATION_NS	(600 * NS_PER_S)  /* [bound] a longer one gets longer slices, */
#define LONG_SIMULATION_SLICES	1024.0	/* this many in all */
#define RUN_QUEUE_DEPTH		32	/* [bound] threads that a pick considers */
#define SIMULATED_CPUS		256	/* [bound] */

/* Choosing an encoding: emit/lower/search.c. A penalty is added to the simulated error. */
#define SEARCH_ACTIVATIONS	20000	/* [bound] in one simulation */
#define SEARCH_PASSES		32	/* [test] a pool's threads may drift apart for many */
#define SEARCH_OVERLOAD		100.0	/* [bound] a what-if's load factor past which none is run */
#define UNPOOLED_PENALTY	0.02	/* [test] a pool bears a change of scheduler better */
#define UNQUEUED_PENALTY	0.03	/* [test] so does a queue */
#define INEXACT_PENALTY		0.03	/* [test] one lost signal, and --exact is exact no more */
#define ORDERED_LOCKS_PENALTY	0.02	/* [corpus: sysbench-locks +19, pigz +6.6] */
#define TIMED_BIRTHS_PENALTY	0.04	/* [corpus: thread-per-job +12] */
#define FULL_BIRTHS_PENALTY	0.3	/* [measured] on full CPUs timed births pile up, as make's did */
#define FORCED_GAPS_PENALTY	0.01	/* [corpus: redis +4.7] */
#define APPROXIMATION_SHARE	0.02	/* [bound] of the waits, for one of those three to be tried */
#define MOST_BARRIERS		12000	/* [measured] rt-app's start-up is quadratic in them */

/* Pools: emit/lower/pools.c. */
#define POOL_ACTIVATIONS	64	/* [test] at least, to keep the spread of its bursts */
#define MOST_POOL_STAND_INS	256	/* [bound] threads that play short-lived ones */
#define RARE_POOL_WAIT_SHARE	0.1	/* [corpus: sysbench-pool +2.4] of a clocked task's waits: fewer are timed */
#define CROWDED_GROUP_THREADS	8	/* [test] a larger group shares a task if the file is full */

/* Resized pools: emit/lower/shared_work.c. */
#define TOLERATED_POOL_GROWTH	1.1	/* [test] of its load: more threads block and wake more */
#define DIVIDING_ROUNDS		3	/* [bound] shorter bursts may come more often */

/* Signals: emit/lower/cycles.c [corpus: pigz +5.4, hackbench +4.0]. A task goes on timers if */
#define RARE_RECEIVE_SHARE	0.05	/* each of its threads has less of the component's waits, */
#define RARE_RECEIVES_SHARE	0.2	/* all of them together less than this, */
#define RARE_RECEIVE_TIME_SHARE	0.5	/* and they spend less of their time in them */

/* Redundant wake-ups: emit/lower/. All [corpus: nginx +32, hackbench +16]. */
#define REDUNDANCY_ROUNDS	6	/* of simulating and adding more */
#define MOST_REDUNDANCY		16.0	/* signals sent for one that was traced */
#define REDUNDANCY_STEP		1.5	/* the most that one round takes a task to lag by */
#define REDUNDANCY_SATURATED	1.3	/* past this redundancy most are lost, so */
#define REDUNDANCY_EXPONENT	2.5	/* it has to grow by this power of the lag */
#define REDUNDANCY_TOLERANCE	0.03	/* a smaller change is not made */
#define LOOPED_REDUNDANCY	3	/* this many in one burst are written as a loop */

/* Streams: emit/lower/message_loops.c. */
#define LEAST_MESSAGE_NS	6000.0	/* [measured] of work, on three pipelines: lighter ones are joined */

/* Timers: emit/lower/timers.c. All [test]: test_emit.c. */
#define TIMER_JITTER_NS		100e3	/* slack and interrupt latency move a wake-up by this, */
#define TIMER_JITTER_SHARE	0.125	/* or this share of the period; as large a share may stray */
#define SHORT_GAP_FACTOR	1.5	/* times the slack: a timer that is nearer may not block */
#define PROMPT_END_NS		(100 * NS_PER_MS) /* how long a wait may outlast the replay, */
#define LATE_END_NS		NS_PER_S	  /* or this, if the splits would show: */
#define END_SPLITS_PER_S	2.0	/* more than this many, */
#define END_SPLITS_SHARE	0.02	/* and this share of the wake-ups */
#define LONGEST_SLEEP_NS	(500 * NS_PER_MS) /* a longer one is split, */
#define MOST_SLEEP_PIECES	64	/* into this many at most */

/* The file's size: emit/emit.c. */
#define BYTES_PER_ACTIVATION	56	/* [measured] the first guess */
#define BYTES_PER_TASK		280	/* [measured] leaves a thread a few activations of its own */
#define BYTES_PER_SOLO		1024	/* [measured] the same for a periodic thread's own window */
#define SIZE_ATTEMPTS		8	/* [bound] at fitting the limit, */
#define GROWING_ATTEMPTS	2	/* [bound] of which this many may use room that is left: */
#define SIZE_SLACK		1.15	/* if the limit is this many times the size, */
#define SIZE_GROWTH		8.0	/* by this factor at most */
#define SIZE_MARGIN		0.96	/* of the limit, aimed at; less at each further attempt */

/* Progress: emit/progress.c and emit.c. All [bound]. */
#define PROGRESS_PERIOD_NS	(500 * NS_PER_MS) /* before the first notice, and between two */
#define SLOWLY_READ_ACTIVATIONS	5000000	/* in a trace whose sampling is announced */

/* Steady work: emit/lower/steady.c. All [test]: test_short_files.c. */
#define STEADY_SHARE		0.06	/* by which waits may differ from their mean, and work on average */
#define STEADY_OUTLIER_SHARE	0.15	/* by which one turn's work may */
#define STEADY_NS		2000.0	/* or either by this */
#define SHORTEST_STEADY_NS	(50 * NS_PER_US) /* of a turn: rounding then costs 1% at most */
#define LONGEST_PATTERN		64	/* [bound] in steps */

/* The shortest program: emit/shortest.c. */
#define SHORTER_ERROR		0.01	/* [measured] that it may add, and that a doubling must gain */
#define SHORTER_CPU_ERROR	0.025	/* [test] that it may add to that measure: load is not traded */
#define SHORTER_P99_GAP		0.2	/* [estimate] about what two samples of a trace differ by */
#define SHORTER_RATE_GAP	0.15	/* [bound] in units a second, which the error also sees */
#define SHORTER_EFFECT_GAP	0.05	/* [estimate] in what half the CPUs do to that rate */
#define MOST_SHORTENED_THREADS	256	/* [bound] lasting ones */
#define SHORTER_STEP		1.4	/* [bound] from one size that is tried to the next, */
#define SHORTER_STEP_THREADS	3.0	/* or the square root of the threads over this, */
#define SHORTER_STEP_TRANSIENTS	16.0	/* where this many short-lived ones count as one */

/* What the what-ifs reach: emit/forecast.c. All [test]: test_what_ifs.c. */
#define LOAD_TOLERANCE		0.02	/* of a CPU: so little more needs no further one */
#define SATURATED_LOAD		0.85	/* of each of a group's threads */
#define MISSED_RATE_GAP		0.15	/* from the rate that was asked for */
#define NOTED_GROUP_LOAD	0.25	/* of the heaviest group's: a lighter one's miss is not told */
#define MOST_NOTED_MISSES	3

/* Caveats: emit/caveats.c and lower/overhead.c. */
#define NOTED_SHARE		0.01	/* [bound] of the workload: less is not mentioned */
#define NOTED_EXCESS		1.5	/* [bound] times too long, for a burst or sleep to count */
#define CRASHING_THREADS	1200	/* [measured] under half of what two CPUs need to crash rt-app, */
#define CRASHING_THREADS_WITH_LOGS 200	/* and the same where a log's buffer fills its heap sooner */

/* clang-format on */
