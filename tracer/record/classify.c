// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/classify.h"

_Static_assert(NO_THREAD == NONE, "a missing waker passes through unchanged");

/* io_uring waits in iowait for whatever is pending, so there only the waker tells what it was. */
static bool was_in_io(const struct wakeup *wakeup)
{
	return wakeup->sleeper_flags & SLEEPER_UNINTERRUPTIBLE ||
	       (wakeup->sleeper_flags & SLEEPER_IOWAIT &&
		(wakeup->sleeper_call != CALL_POLL || wakeup->source == SOURCE_FOREIGN));
}

/* A vfork() waits in the same way, but for its child. */
static bool was_on_kernel_lock(const struct wakeup *wakeup)
{
	return wakeup->source == SOURCE_PEER && wakeup->sleeper_flags & SLEEPER_UNINTERRUPTIBLE &&
	       !(wakeup->sleeper_flags & SLEEPER_IOWAIT) && wakeup->sleeper_call != CALL_CLONE;
}

static enum cause cause_of(const struct wakeup *wakeup)
{
	switch (wakeup->source) {
	case SOURCE_NONE:
		return CAUSE_RESUMED;
	case SOURCE_BIRTH:
		return CAUSE_BIRTH;
	case SOURCE_PEER:
	case SOURCE_LOOPBACK:
		return CAUSE_PEER;
	case SOURCE_OWN_TIMER:
		return CAUSE_TIMER;
	case SOURCE_TIMER:
		/* Drivers complete io from timers, and the tick wakes kernel threads. */
		if (was_in_io(wakeup))
			return CAUSE_IO;
		return wakeup->sleeper_flags & SLEEPER_KERNEL_THREAD ? CAUSE_OUTSIDE : CAUSE_TIMER;
	case SOURCE_SENDER:
	case SOURCE_FOREIGN:
		return was_in_io(wakeup) ? CAUSE_IO : CAUSE_OUTSIDE;
	default:
		return CAUSE_UNKNOWN;
	}
}

/* Whether the waker was doing what the sleeper waited for. */
static bool calls_match(const struct wakeup *wakeup)
{
	enum call waker = wakeup->waker_call;

	switch (wakeup->sleeper_call) {
	case CALL_FUTEX:
	case CALL_FUTEX_LOCK:
		return waker == CALL_FUTEX;
	case CALL_PIPE:
	case CALL_SOCKET:
	case CALL_TRANSFER:
		return waker == wakeup->sleeper_call;
	case CALL_POLL:
		return waker == CALL_PIPE || waker == CALL_SOCKET || waker == CALL_TRANSFER;
	default:
		return false;
	}
}

/* A pending signal may be meant for another thread of the process, or have a sender of its own. */
static bool was_by_signal(const struct wakeup *wakeup)
{
	return wakeup->waker_call == CALL_SIGNAL ||
	       (wakeup->sleeper_flags & SLEEPER_SIGNALLED && !calls_match(wakeup));
}

static enum via via_of(const struct wakeup *wakeup)
{
	if (wakeup->source == SOURCE_LOOPBACK)
		return VIA_SOCKET;
	/* Whatever call it was in, it had stopped on the way, at a lock or a page. */
	if (wakeup->sleeper_flags & SLEEPER_UNINTERRUPTIBLE)
		return VIA_OTHER;
	if (was_by_signal(wakeup))
		return VIA_SIGNAL;
	switch (wakeup->sleeper_call) {
	case CALL_FUTEX:
	case CALL_FUTEX_LOCK:
		return VIA_FUTEX;
	case CALL_PIPE:
		return VIA_PIPE;
	case CALL_SOCKET:
		return VIA_SOCKET;
	case CALL_SIGNAL:
		return VIA_SIGNAL;
	case CALL_POLL:
		if (wakeup->waker_call == CALL_PIPE)
			return VIA_PIPE;
		return wakeup->waker_call == CALL_SOCKET ? VIA_SOCKET : VIA_POLL;
	default:
		return VIA_OTHER;
	}
}

static enum wait wait_of(const struct wakeup *wakeup, const struct slice *slice)
{
	if (slice->cause == CAUSE_TIMER)
		return wakeup->source == SOURCE_TIMER || wakeup->sleeper_call == CALL_SLEEP_UNTIL
			       ? WAIT_DEADLINE
			       : WAIT_DURATION;
	if (was_on_kernel_lock(wakeup) ||
	    (slice->via == VIA_FUTEX && wakeup->sleeper_call == CALL_FUTEX_LOCK))
		return WAIT_LOCK;
	return WAIT_OTHER;
}

struct slice classify_slice(const struct slice_event *event, int64_t origin_ns)
{
	static const uint8_t endings[] = {
		[LEFT_RUNNABLE] = END_PREEMPTED, [LEFT_ASLEEP] = END_SLEEP,
		[LEFT_FOR_IO] = END_IO,		 [LEFT_DEAD] = END_EXIT,
		[LEFT_NOT_YET] = END_RUNNING,	 [LEFT_YIELDING] = END_PREEMPTED,
	};
	const struct wakeup *wakeup = &event->wakeup;
	struct slice slice = {
		.end_ns = MAX((int64_t)event->end_ns - origin_ns, 0),
		.clock_ns = CLAMP((int64_t)event->clock_ns, 0, TRACE_MAX_NS),
		.thread = event->thread,
		.waker = wakeup->waker,
		.cpu = event->cpu,
		.cause = cause_of(wakeup),
		.ending = endings[event->departure],
		.yielded = event->departure == LEFT_YIELDING,
		.after_hole = event->after_hole,
	};

	/* An estimated start may fall before the wake-up, which was measured. */
	slice.start_ns =
		CLAMP((int64_t)MAX(event->start_ns, wakeup->time_ns) - origin_ns, 0, slice.end_ns);
	slice.ready_ns = wakeup->time_ns
				 ? CLAMP((int64_t)wakeup->time_ns - origin_ns, 0, slice.start_ns)
				 : slice.start_ns;
	if (slice.cause == CAUSE_PEER || slice.cause == CAUSE_OUTSIDE)
		slice.via = via_of(wakeup);
	if (slice.via == VIA_FUTEX)
		slice.object = wakeup->futex;
	slice.wait = wait_of(wakeup, &slice);
	slice.polled = slice.cause == CAUSE_PEER && wakeup->sleeper_call == CALL_POLL;
	return slice;
}
