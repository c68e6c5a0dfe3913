// SPDX-License-Identifier: GPL-2.0-or-later
/* rounds COUNT: fork-join rounds, each a serial step and then a parallel one. */
#include <stdlib.h>

static void compute(long steps)
{
	for (volatile long step = 0; step < steps; step++)
		continue;
}

int main(int argc, char **argv)
{
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
		compute(200000);
#pragma omp parallel
		compute(800000);
	}
	return 0;
}
