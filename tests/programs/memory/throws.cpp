// SPDX-License-Identifier: GPL-2.0-or-later
// Allocates by operator new, and catches the exception of a call that fails.
#include <cstdint>
#include <new>

static char *volatile kept;
static volatile std::size_t too_much = SIZE_MAX / 4;

extern "C" __attribute__((noinline)) void site_new()
{
	for (int i = 0; i < 5; i++) {
		kept = new char[123];
		delete[] kept;
	}
}

int main()
{
	try {
		kept = new char[too_much];
	} catch (const std::bad_alloc &) {
		site_new();
		return 0;
	}
	return 1;
}
