// SPDX-License-Identifier: GPL-2.0-or-later
/* Fork-join rounds: a serial step, then a parallel one. */

static void compute(long steps)
{
	for (volatile long step = 0; step < steps; step++)
		continue;
}

int main(void)
{
	for (;;) {
		compute(200000);
#pragma omp parallel
		compute(800000);
	}
}
