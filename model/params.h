// SPDX-License-Identifier: GPL-2.0-or-later
/* clang-format off */
/*
 * Every constant of the model. Each has its unit in its name or its comment, and its origin in
 * brackets:
 *
 * [measured]  on the machine of docs/fidelity.md
 * [derived]   it follows from the reason given
 * [kernel]    Linux's own value
 * [test]      the rule is held by a unit test; the value is a round number that passes it
 * [bound]     it bounds time, memory or a file's size
 */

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

/* Time: analysis/summary.c and slice_work.c. */
#define CLOCK_LAG_SHARE		0.02	/* [measured] of a slice, and */
#define CLOCK_LAG_NS		(5 * NS_PER_US)	  /* this: a CPU clock further behind was stolen from */
#define TIMER_SLACK_NS		(50 * NS_PER_US)  /* [kernel] */
#define KEPT_SLICES		(1 << 15) /* [bound] in which wake-ups are followed, */
#define KEPT_SLICES_AFTER	0.125	/* [test] from this share of the span on */
#define PERIODIC_CHANGE_SHARE	0.25	/* [test] of an interval: the most that the next differs by */
#define PACED_SLEEP_CHANGE	0.5	/* [measured] sleeps vary by this share of what intervals do, */
#define PACED_SLEEP_SHARE	0.005	/* and by this share of an interval: it keeps a clock */

/* Requests: analysis/requests.c. */
#define MOST_ROUND_TRIPS	64	/* [bound] in a transaction */
#define LEAST_SIZE_GAP		0.1	/* [test] between round trips, for there to be transactions */
#define PERIOD_SIZE_GAP		0.25	/* [test] times that gap, between two a transaction apart */
#define LEAST_UNITS_PER_CONNECTION 1.5	/* [derived] between one and two */
#define FIXED_PAUSE_SPREAD	0.67	/* [derived] half of random arrivals' interquartile range, 1.35 */
#define DRIFT_FACTOR		1.4	/* [derived] over four units, a clock has 1 and a free client 2 */

/* The network: analysis/stations.c, network.c and unit.c. */
#define MOST_STATIONS_IN_GROUP	16	/* [bound] a larger group is one pool */
#define MOST_MUTUAL_STATIONS	8	/* [bound] for threads that wait for each other */
#define FEW_THREADS		4	/* [bound] so many periodic threads each keep their phase */
#define PERIOD_TOLERANCE	1.1	/* [test] between the periods of one station's threads */
#define TIMED_SHARE		0.1	/* [test] of its time in timed waits, for those to pace a thread */
#define SATURATED_SHARE		0.9	/* [test] of its time, or of the CPUs' */
#define SIDE_BY_SIDE_SHARES	1.5	/* [derived] two that take turns are runnable for 1, others for 2 */
#define RARE_VISITS		32	/* [bound] what happens less than once in so many is rare */
#define LONGEST_VISIT_NS	(10.0 * NS_PER_MS) /* [bound] of a thread that never waits */
#define LEAST_MESSAGE_NS	6000.0	/* [measured] of work, on three pipelines: lighter ones are joined */
#define MOST_TOKENS		4096	/* [bound] */
#define LEAST_REQUEST_WORK_SHARE 0.25	/* [test] of the busiest source's work, for requests to be the unit */
#define GENERATOR_WORK_SHARE	0.25	/* [test] of the unit's work: a load generator does less, */
#define GENERATOR_FAN_OUT	1.5	/* [test] and sends fewer messages at a time */

/* Locks: analysis/locks.c and station_locks.c. */
#define FEW_SAMPLES		32	/* [derived] with these, a share is right within 9 points */
#define MOST_WRITES_IN_PASS	16	/* [derived] a pass takes two, and a few more if it has to wait */
#define MOST_HELD_SHARE		0.8	/* [derived] of the time: a hand-over takes about a fifth */
#define MOST_LOCKS		16	/* [bound] */
#define MOST_PASSES_IN_VISIT	4	/* [bound] of one lock: more are joined */
#define SHORTEST_HOLD_NS	100.0	/* [measured] a watch cannot tell a shorter one from none */
#define LONGEST_SPIN_NS		(50.0 * NS_PER_MS) /* [bound] many slices; then a spinlock blocks, or FIFO could hang */
#define BARRIER_SPIN_NS		(10.0 * NS_PER_MS) /* [measured] libgomp's, before it blocks at a barrier */

/* Who delayed whom: stalls/. All [bound]. */
#define MOST_PROBED_GROUPS	40	/* those that waited longest */
#define WAITING_PROBES		500	/* for each: a share is then right within about 2 points */
#define MOST_INTERRUPTS		1024	/* in one wait, whose time is taken from what they interrupted */
#define REQUEST_BATCH		(1 << 17) /* slices that are followed together */
#define MOST_CHAIN_LINKS	6
#define LOST_WAKER_NS		(100 * NS_PER_US) /* past its waker's burst: that one was lost */
#define CHAIN_REACH_NS		(200 * NS_PER_MS) /* how far back a chain's slices are read, */
#define CHAIN_SLICES		(1 << 17) /* or for about this many activations in all */
#define CHAIN_WAIT_SHARE	0.1	/* of a stall: a wait in its chain that is longer is cut out too */
#define CUT_MARGIN_NS		(50 * NS_PER_MS) /* on either side, at least */

/* Neighbours: program/neighbours.c. All [bound]. */
#define MOST_NEIGHBOURS		16
#define MOST_NEIGHBOUR_INTERVALS	(1 << 21)
#define LEAST_NEIGHBOUR_SHARE	0.02	/* of the busiest one's CPU time */
#define BUSY_NEIGHBOUR_BLOCKS	0.02	/* of its intervals: a busy loop's start and end are fewer */
#define NEIGHBOUR_PREEMPTION_NS	(20 * NS_PER_MS) /* after a longer one, its intervals were not all kept */

/* Pairing groups: metrics/comparison.c. All [test]: test_comparison.c. */
#define PAIRING_DISTANCE	0.4	/* mean relative gap beyond which two groups stay unpaired */
#define NEGLIGIBLE_WAKEUPS_PER_S 2.0	/* groups that do less than this */
#define NEGLIGIBLE_UTILISATION	1e-3	/* and this, in CPUs, are alike */

/* Demand: program/demand.c. */
#define TIME_BINS		32	/* [bound] in which changes over time are looked for */
#define MOST_SEGMENTS		8	/* [bound] */
#define SEGMENT_CHANGE_SHARE	0.35	/* [test] of the rate or the load, for a change to count */
#define SEGMENT_CERTAINTY	5.0	/* [test] standard errors by which it must stand clear */
#define EMPTY_BURST_SHARE	0.1	/* [test] of an item's work: a late thread that did less found none */
#define ARRIVALS_IN_BIN		1024	/* [bound] */

/* What blocking and waking cost a thread: program/demand.c. All [measured]. */
#define HOT_BLOCK_NS		4300.0	/* to block and come back at once, on a CPU that then idles */
#define CACHE_COOLING_NS	500e3	/* an idle time this long doubles that */
#define CACHE_COLD_NS		8e6	/* a longer one adds no more */
#define SWITCH_NS		1500.0	/* to block and come back, on a CPU with other work */
#define BUSY_WAKE_NS		1500.0	/* to wake a thread on a busy CPU */
#define IDLE_WAKE_NS		5500.0	/* on an idle one */
#define BUSY_TIMER_NS		15000.0	/* to set a timer and take its interrupt, on a CPU with other work */
#define PIPE_MESSAGE_NS		2500.0	/* to write and read one, or an eventfd's */
#define SOCKET_MESSAGE_NS	5500.0	/* over a Unix socket */
#define MOST_PLAYER_SHARE	0.75	/* [bound] of a task's work that these three may stand for */
#define ON_CPU_SHARE		0.62	/* of a sleeper's CPU clock, which starts in the interrupt */
#define SHORTEST_SLEEP_NS	5000	/* a shorter one can be over before the thread has blocked */

/* Scripts: program/behaviour.c, series.c and script.c. */
#define SCRIPT_VISITS		16	/* [bound] in a busy station's script */
#define ARRIVALS_PER_VISIT	6	/* [bound] times as many, where their order makes the p99 */
#define LIGHT_LOAD_SHARE	0.02	/* [bound] of all the work: a lighter station's script is short */
#define RATIO_TOLERANCE		0.03	/* [test] by which whole counts may miss a traced ratio */
#define STEADY_SHARE		0.06	/* [test] by which times may differ from their mean, and be one */
#define TAIL_VISITS		100	/* [derived] in a pass that shows a p99 */
#define TAIL_FACTOR		1.5	/* [test] times the longest usual work, for a tail to be written */
#define MOST_EVENTS_IN_VISIT	32	/* [bound] of one kind */
#define MOST_SENDS_IN_VISIT	64	/* [bound] on one route */
#define LONGEST_DELAY_NS	(100.0 * NS_PER_MS) /* [bound] by which a periodic task keeps its phase */
#define LONGEST_UNMARKED_NS	(40.0 * NS_PER_MS) /* [bound] of work, where that is the unit */
#define LEAST_FOLDED_TURNS	3	/* [bound] of round trips that become a loop, */
#define LONGEST_FOLDED_STEPS	5	/* each of at most so many steps */
#define HERD_GAP_SHARE		0.025	/* [test] of the mean gap: a herd's median one is shorter */
#define BACKLOG_LOAD		0.7	/* [test] at which windows of arrivals are compared */
#define MOST_BUFFERED		64	/* [bound] items of a queue in user space */

/* Files: emit/. */
#define MOST_EXACT_ACTIVATIONS	16000000 /* [bound] */
#define MOST_BARRIERS		12000	/* [measured] rt-app's start-up is quadratic in them */
#define MOST_PAIRED_THREADS	32	/* [bound] of a task that meets others at barriers */
#define MOST_PAIRED_STEPS	1024	/* [bound] that are written to reach all of those */
#define CRASHING_THREADS	1200	/* [measured] under half of what two CPUs need to crash rt-app, */
#define CRASHING_THREADS_WITH_LOGS 200	/* and the same where a log's buffer fills its heap sooner */
#define LONGEST_SLEEP_NS	(500 * NS_PER_MS) /* [bound] by which 1.0 may outlast its duration */
#define BASE_SLICE_NS		(700 * NS_PER_US) /* [kernel] */
#define USUAL_OPEN_FILES	(1024 - 8) /* [kernel] less the standard streams and a few more */
#define NOTED_SHARE		0.01	/* [bound] of the workload: less is not mentioned */
#define MISSED_RATE_GAP		0.15	/* [test] between the dry run and what was asked for */

/* The dry run: program/dry_run.c. */
#define DRY_RUN_STEPS		(1 << 19) /* [bound] beyond those that are written */

/* clang-format on */
