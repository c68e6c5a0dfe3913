// SPDX-License-Identifier: GPL-2.0-or-later
/* One system call, below the kinds of C++ function whose names are found in different ways. */
#include <sys/syscall.h>
#include <unistd.h>

namespace shop
{
template <typename Item> struct Queue {
	__attribute__((always_inline)) void poll(Item)
	{
		syscall(SYS_getppid);
	}

	__attribute__((noinline)) void take(const Item &item)
	{
		poll(item);
	}
};

static __attribute__((noinline)) void serve(int item)
{
	Queue<int>().take(item);
}
} // namespace shop

int main(int count, char **)
{
	shop::serve(count);
}
