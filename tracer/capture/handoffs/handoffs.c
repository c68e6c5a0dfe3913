// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/handoffs/handoffs.h"

#include "tracer/capture/handoffs/sample_builder.h"

struct handoffs {
	const struct capture_context *context;
	struct transfer_sampler *sampler;
	struct sample_builder builder;
};

/* Frees the error, and returns whether there was one. */
static bool warn_of(const struct handoffs *handoffs, const char *outcome, struct error *error)
{
	if (!error)
		return false;
	notify(handoffs->context->notifier, NOTICE_WARNING, "%s: %s", outcome, error->message);
	error_free(error);
	return true;
}

static struct error *set_up(struct handoffs *handoffs)
{
	const struct capture_context *context = handoffs->context;

	if (!(probes_loaded(context->probes) & CAPTURE_HANDOFFS))
		return error_new("the kernel rejected their program; WLSYNTH_DEBUG=1 shows why");
	TRY(sample_builder_init(&handoffs->builder, context->origin_ns));
	return transfer_sampler_new(context, &handoffs->sampler);
}

struct handoffs *handoffs_open(const struct capture_context *context)
{
	struct handoffs *handoffs = NEW(struct handoffs, 1);

	handoffs->context = context;
	if (!warn_of(handoffs, "tracing without hand-offs", set_up(handoffs)))
		return handoffs;
	handoffs_close(handoffs);
	return NULL;
}

void handoffs_close(struct handoffs *handoffs)
{
	transfer_sampler_free(handoffs->sampler);
	free(handoffs);
}

void handoffs_start(struct handoffs *handoffs)
{
	transfer_sampler_start(handoffs->sampler);
}

/* A sample that crosses the windows' boundaries gives one for each window. */
static void deliver(struct handoffs *handoffs, struct raw_sample *raw)
{
	const struct capture_context *context = handoffs->context;
	struct span rest = { raw->span.from_ns - context->origin_ns,
			     raw->span.to_ns - context->origin_ns };

	while (span_length(rest) > 0) {
		struct span part = { rest.from_ns,
				     MIN(rest.to_ns,
					 windows_next_boundary(context->windows, rest.from_ns)) };

		if (!context->has_windows || windows_hold(context->windows, part.from_ns)) {
			CLEANUP(handoff_sample_deinit)
			struct handoff_sample sample = build_sample(&handoffs->builder, raw, part);

			context->on_handoffs(context->sink_context, &sample);
		}
		rest.from_ns = part.to_ns;
	}
}

void handoffs_drain(struct handoffs *handoffs)
{
	AUTO_VEC raw_sample_vec samples = transfer_sampler_take(handoffs->sampler);

	vec_each(raw, &samples) {
		deliver(handoffs, raw);
		vec_free(&raw->events);
	}
}

void handoffs_finish(struct handoffs *handoffs)
{
	warn_of(handoffs, "the later hand-offs are missing",
		transfer_sampler_stop(handoffs->sampler));
	handoffs_drain(handoffs);
}
