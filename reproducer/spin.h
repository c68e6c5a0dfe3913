// SPDX-License-Identifier: 0BSD
/* Each multiplication waits for the last, so neither alignment nor a busy sibling hyperthread slows it much. */
static void spin(int64_t turns) {
	for (uint64_t value = 3, left = 2 * turns; left; left--) {
		value *= value, value *= value, value *= value, value *= value;
		value *= value, value *= value, value *= value, value *= value;
		__asm__ volatile("" : "+r"(value));
	}
}

/* Finds the time that as many short trials exceed as fall short of, since a few are preempted. */
static double time_turn(void) {
	double median_ns = 0;
	for (int trial = 0; trial < 2000; trial++) {
		int64_t start_ns = now_ns();
		spin(2000);
		double ns = (now_ns() - start_ns) / 2000.0;
		median_ns = !trial || 2 * ns < median_ns ? ns : median_ns * (ns > median_ns ? 1.002 : 0.998);
	}
	return median_ns;
}
