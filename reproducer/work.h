// SPDX-License-Identifier: 0BSD
static void work(double us) {
	for (int64_t left_ns = 1000 * us * WORK_FACTOR; left_ns > 0; left_ns -= 10000000) {
		sleep_until(0);
		spin((left_ns < 10000000 ? left_ns : 10000000) / turn_ns);
	}
}
