// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/advice.h"

#include <math.h>

#include "core/statistics.h"
#include "core/text.h"
#include "replay/verdict.h"

/* Of the time, by which each stage is to end. The rest confirms the winner. */
#define SINGLES_SHARE 0.45
#define COMBINED_SHARE 0.72
/* What each parameter must gain. A smaller gain of the replay's may not be the program's. */
#define LEAST_GAIN 0.04
#define LEAST_P99_GAIN 0.1
#define LEAST_GROUP_SHARE 0.02 /* of the time that threads run or wait to */

enum {
	ROUNDS_IN_TIME = 200,
	MOST_GROUPS = 4,
	MOST_COMBINED = 12,
	LEAST_CONFIRMING_ROUNDS = 3,
	MOST_CONFIRMING_ROUNDS = 15,
	HIGHEST_NICE = -15,
	LOWER_NICE = 10
};

struct candidate {
	struct setting setting; /* without the arena */
	struct setting_result result;
	double gain; /* as a logarithm, less what its parameters must gain */
};

typedef VEC(struct candidate) candidate_vec;

struct search {
	const struct advice_request *request;
	struct advice *advice;
	struct play_options play;
	struct rounds rounds;
	int64_t start_ns;
	struct candidate reference;
	candidate_vec candidates;
};

void advice_deinit(struct advice *advice)
{
	setting_deinit(&advice->setting);
	result_deinit(&advice->result);
}

static void candidate_deinit(struct candidate *candidate)
{
	setting_deinit(&candidate->setting);
	setting_result_deinit(&candidate->result);
}

static void search_deinit(struct search *search)
{
	rounds_deinit(&search->rounds);
	candidate_deinit(&search->reference);
	vec_each(candidate, &search->candidates)
		candidate_deinit(candidate);
	vec_free(&search->candidates);
}

static int count_named(const struct thread_params *params)
{
	return params->has_policy + params->has_nice + params->has_slice + params->has_cpus;
}

/* One for a single group counts double: it rests on more of the model. */
static int count_parameters(const struct setting *setting)
{
	int count = count_named(&setting->all);

	vec_each(group, &setting->groups)
		count += 2 * count_named(&group->params);
	return count;
}

static double share_used(const struct search *search)
{
	return ratio(monotonic_ns() - search->start_ns, search->request->time_ns);
}

/* A candidate that starves the replay, or that the kernel refuses, is out. */
static struct error *play(struct search *search, struct candidate *candidate,
			  struct setting_result *result, const char *stage)
{
	struct setting setting = search->request->arena;
	AUTO_FREE char *activity = must_printf("%s, %zu candidate%s", stage, search->candidates.len,
					       search->candidates.len == 1 ? "" : "s");
	struct error *error;

	setting.name = candidate == &search->reference ? "default" : "advised";
	setting_merge(&setting, &candidate->setting);
	search->rounds.activity = activity;
	search->rounds.later_ns =
		MAX(search->start_ns + search->request->time_ns - monotonic_ns(), 0);
	error = round_play(&search->rounds, &setting, result);
	vec_free(&setting.groups);
	if (!error || *search->play.stop || candidate == &search->reference)
		return error;
	search->advice->lacked_rights |= !!strstr(error->message, "CAP_SYS_NICE");
	setting_result_fail(result, error->message, true);
	error_free(error);
	return NULL;
}

static double typical_score(const struct search *search, const struct setting_result *result)
{
	AUTO_FREE double *logs = NEW(double, result->rounds.len);

	for (size_t i = 0; i < result->rounds.len; i++) {
		const struct score *round = &result->rounds.at[i];

		/* Shedding load is no way to a low latency. */
		logs[i] = search->advice->metric == METRIC_THROUGHPUT
				  ? log(round->throughput)
				  : -log(round->latency_ns[LATENCY_P99]) -
					    100 * score_lost_share(round);
	}
	return statistics_of(logs, result->rounds.len).median;
}

static double least_gain(const struct search *search)
{
	return search->advice->metric == METRIC_THROUGHPUT ? LEAST_GAIN : LEAST_P99_GAIN;
}

static int by_gain(const void *left, const void *right)
{
	return COMPARE(((const struct candidate *)right)->gain,
		       ((const struct candidate *)left)->gain);
}

static void rank(struct search *search)
{
	vec_each(candidate, &search->candidates)
		candidate->gain =
			candidate->result.failure || !candidate->result.rounds.len
				? -INFINITY
				: typical_score(search, &candidate->result) -
					  typical_score(search, &search->reference.result) -
					  least_gain(search) *
						  count_parameters(&candidate->setting);
	vec_sort(&search->candidates, by_gain);
}

/* Successive halving: each pass plays those that are left once more, and drops the worse half. */
static struct error *narrow_down(struct search *search, double until_share, const char *stage)
{
	for (size_t left = search->candidates.len; left && share_used(search) < until_share;
	     left = MIN(left, MAX(left / 2, 2))) {
		TRY(play(search, &search->reference, &search->reference.result, stage));
		for (size_t i = 0; i < left && share_used(search) < until_share; i++) {
			if (!search->candidates.at[i].result.failure)
				TRY(play(search, &search->candidates.at[i],
					 &search->candidates.at[i].result, stage));
		}
		rank(search);
		if (left <= 2 &&
		    search->candidates.at[0].result.rounds.len >= MOST_CONFIRMING_ROUNDS / 2)
			break;
		if (isinf(search->candidates.at[0].gain))
			break;
	}
	return NULL;
}

/* Only an anonymous file's groups keep their letters, since nothing else tells them apart. */
static size_t stem_length(const char *name)
{
	const char *dot = strrchr(name, '.');
	bool has_letters = dot && dot[1] &&
			   !dot[1 + strspn(dot + 1, "abcdefghijklmnopqrstuvwxyz")] &&
			   strlen(dot) <= 3;

	return has_letters && !text_starts_with(name, "anon.") ? (size_t)(dot - name)
							       : strlen(name);
}

static int by_weight(const void *left, const void *right)
{
	return COMPARE(((const struct group_usage *)right)->amounts[USAGE_RUN],
		       ((const struct group_usage *)left)->amounts[USAGE_RUN]);
}

/*
 * The busiest names that `apply` could pick a real program's threads by. One that starts another
 * would pick more there than in the replay.
 */
static usage_vec find_names(const struct setting_result *reference)
{
	AUTO_VEC usage_vec stems = { 0 };
	usage_vec names = { 0 };
	double total_ns = 0;

	vec_each(group, &reference->groups) {
		AUTO_FREE char *stem =
			must_printf("%.*s", (int)stem_length(group->name), group->name);
		double ns = group->amounts[USAGE_RUN] + group->amounts[USAGE_RUNQUEUE];

		usage_find(&stems, stem)->amounts[USAGE_RUN] += ns;
		total_ns += ns;
	}
	vec_sort(&stems, by_weight);
	vec_each(stem, &stems) {
		bool is_apart = stem->amounts[USAGE_RUN] < (1 - LEAST_GROUP_SHARE) * total_ns &&
				stem->amounts[USAGE_RUN] > LEAST_GROUP_SHARE * total_ns;

		vec_each(other, &stems)
			is_apart &= other == stem || !text_starts_with(other->name, stem->name);
		if (is_apart && names.len < MOST_GROUPS)
			vec_push(&names, *stem);
	}
	return names;
}

static void add_candidate(struct search *search, const char *group, struct thread_params params)
{
	struct setting *setting = &vec_push(&search->candidates, { 0 })->setting;

	*(group ? setting_group(setting, group) : &setting->all) = params;
}

/* `group` is NULL for every thread. The likeliest come first, in case the time runs out. */
static void add_singles(struct search *search, const char *group)
{
	static const int64_t slices_ns[] = { MOST_SLICE_NS / 5, LEAST_SLICE_NS, 5 * NS_PER_MS };
	struct thread_params arena = search->request->arena.all,
			     halves[2] = { { .has_cpus = true }, { .has_cpus = true } };
	int cpus, seen = 0;

	if (search->request->allows_realtime)
		add_candidate(search, group,
			      (struct thread_params){ .has_policy = true, .policy = SCHED_FIFO });
	add_candidate(search, group,
		      (struct thread_params){ .has_nice = true, .nice = HIGHEST_NICE });
	add_candidate(search, group,
		      (struct thread_params){ .has_policy = true, .policy = SCHED_BATCH });
	for (size_t i = 0; i < ARRAY_SIZE(slices_ns) - !!group; i++)
		add_candidate(
			search, group,
			(struct thread_params){ .has_slice = true, .slice_ns = slices_ns[i] });
	if (group)
		add_candidate(search, group,
			      (struct thread_params){ .has_nice = true, .nice = LOWER_NICE });
	if (!arena.has_cpus)
		params_read(0, &arena);
	cpus = CPU_COUNT(&arena.cpus);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &arena.cpus))
			CPU_SET(cpu, &halves[seen++ >= cpus / 2].cpus);
	}
	for (int i = 0; cpus > 1 && i < 1 + !!group; i++)
		add_candidate(search, group, halves[i]);
}

/* The best so far, with each other that gained anything and names something that it does not. */
static void add_combinations(struct search *search)
{
	size_t count = MIN(search->candidates.len, MOST_COMBINED);

	for (size_t i = count; i < search->candidates.len; i++)
		candidate_deinit(&search->candidates.at[i]);
	search->candidates.len = count;
	for (size_t i = 1; i < count && !isinf(search->candidates.at[i].gain); i++) {
		struct candidate both = { .gain = INFINITY };
		const struct setting *best = &search->candidates.at[0].setting,
				     *other = &search->candidates.at[i].setting;
		struct error *conflict;

		setting_merge(&both.setting, best);
		setting_merge(&both.setting, other);
		conflict = setting_check(&both.setting);
		if (!conflict && count_parameters(&both.setting) ==
					 count_parameters(best) + count_parameters(other))
			vec_push(&search->candidates, both);
		else
			candidate_deinit(&both);
		error_free(conflict);
	}
	vec_sort(&search->candidates, by_gain);
}

/* The search picks what was lucky too, so only rounds that had no part in it may judge the winner.
 */
static struct error *confirm(struct search *search, struct candidate *winner)
{
	struct result *result = &search->advice->result;
	const struct change *changes;

	vec_push(&result->settings, { .name = must_strdup("default"),
				      .series = must_strdup("default"),
				      .baseline = NONE });
	if (winner)
		vec_push(&result->settings,
			 { .name = must_strdup("advised"), .series = must_strdup("advised") });
	for (size_t round = 0; round < LEAST_CONFIRMING_ROUNDS ||
			       (winner && round < MOST_CONFIRMING_ROUNDS && share_used(search) < 1);
	     round++) {
		for (size_t i = 0; i < result->settings.len; i++) {
			size_t side = (i + round) % result->settings.len;

			if (!result->settings.at[side].failure)
				TRY(play(search, side ? winner : &search->reference,
					 &result->settings.at[side], "confirming"));
		}
	}
	result_summarise(result);
	changes = vec_last(&result->settings)->against_first;
	if (winner && changes[search->advice->metric].verdict == VERDICT_BETTER &&
	    fabs(log(changes[search->advice->metric].ratio)) > least_gain(search) &&
	    !(changes[METRIC_THROUGHPUT].verdict == VERDICT_WORSE &&
	      changes[METRIC_THROUGHPUT].ratio < 1 - LEAST_GAIN)) {
		SWAP(search->advice->setting, winner->setting);
	} else if (winner) {
		free(vec_last(&result->settings)->name);
		vec_last(&result->settings)->name = must_strdup("runner-up");
	}
	return NULL;
}

static struct error *find_best(struct search *search)
{
	AUTO_VEC usage_vec names = { 0 };

	TRY(play(search, &search->reference, &search->reference.result, "starting"));
	names = find_names(&search->reference.result);
	add_singles(search, NULL);
	vec_each(name, &names)
		add_singles(search, name->name);
	search->advice->candidates = search->candidates.len;
	TRY(narrow_down(search, SINGLES_SHARE, "trying parameters"));
	if (search->candidates.at[0].gain <= 0)
		return confirm(search, NULL);
	add_combinations(search);
	vec_each(candidate, &search->candidates)
		search->advice->candidates +=
			!candidate->result.rounds.len && !candidate->result.failure;
	TRY(narrow_down(search, COMBINED_SHARE, "combining them"));
	rank(search);
	return confirm(search, search->candidates.at[0].gain > 0 ? search->candidates.at : NULL);
}

struct error *advice_search(const struct advice_request *request, struct advice *advice)
{
	CLEANUP(search_deinit)
	struct search search = { request, advice, request->play, .start_ns = monotonic_ns() };
	struct result *result = &advice->result;
	struct error *error;

	*advice = (struct advice){ request->metric };
	search.play.duration_ns =
		CLAMP(request->time_ns / ROUNDS_IN_TIME, 250 * NS_PER_MS, 5 * NS_PER_S);
	search.play.warm_up_ns = MAX(search.play.duration_ns / 4, 120 * NS_PER_MS);
	TRY(player_init(&search.rounds.player, &search.play, result));
	TRY(player_check(&search.rounds.player, &request->arena));
	if (advice->metric == METRIC_COUNT)
		advice->metric = result->open_loop && result->has_metric[METRIC_P99]
					 ? METRIC_P99
					 : METRIC_THROUGHPUT;
	if (!result->has_metric[advice->metric])
		return error_new(
			"%s has no unit with a latency, so only its throughput can be advised on",
			result->file);
	error = find_best(&search);
	notify(search.play.notifier, NOTICE_PROGRESS, "%s", "");
	return error;
}
