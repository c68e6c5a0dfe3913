#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# scripts/check-includes passes a sound scratch tree, and names each fault that is planted in it.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/lib.sh"
check=$sources/scripts/check-includes

# add FILE LINE...
add() {
	mkdir -p "$(dirname "tree/$1")"
	printf '%s\n' "${@:2}" >>"tree/$1"
}

make_sound_tree() {
	rm -rf tree
	add cli/main.c '#include "emit/plan.h"' '#include "tracer/import/import.h"' \
		'{ "max-size", required_argument, NULL, 1 },' '{ "force", no_argument, NULL, 2 },' '"try --force"'
	add emit/plan.c '#include "emit/plan.h"' '#include "model/graph.h"' \
		'/* "--force" */' "'\"' --force '\"'" '"--forced --other"'
	add model/graph.c '#include "model/graph.h"' '#include "model/groups.h"'
	add model/graph.h '#include "core/error.h"'
	add report/scores.c '#include "replay/result.h"'
	add tracer/import/converter.c '"perf", "--force"'
	add tests/test.c '#include "cli/main.h"' '"--force"'
}

# expect_offender FILE LINE PATTERN: with that line added, the check fails with that one offender.
expect_offender() {
	make_sound_tree
	add "$1" "$2"
	expect_refusal 1 "$3" "$check" tree
}

make_sound_tree
"$check" tree || fail "a sound tree is refused"
pass "a sound tree passes"

expect_offender model/groups.c '#include "model/graph.h"' '^include circle:( model/(graph|groups)){2}$'
expect_offender model/groups.h '#include "graph.h"' '^include circle:( model/(graph|groups)){2}$'
expect_offender model/graph.c '#include "emit/writer.h"' '^model/graph.c:3: model may not include emit/writer.h$'
expect_offender core/text.c '#include "model/groups.h"' 'core may not include'
expect_offender replay/run.c '#include "../emit/writer.h"' 'replay may not include'
expect_offender tracer/import/import.c '#include "tracer/rings.h"' 'tracer/import may not include'
expect_offender report/scores.c '#include "replay/player.h"' 'report may not include'
expect_offender emit/plan.c '"raise --max-size, or"' '^emit/plan.c:6: .* --max-size$'
expect_offender tracer/import/converter.c '"try --force"' 'converter.c:2: .* --force$'
