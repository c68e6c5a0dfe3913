// SPDX-License-Identifier: 0BSD
#define _GNU_SOURCE 1
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#if USES_MANY_FILES
#include <sys/resource.h>
#endif
#if USES_BIRTHS
#include <sys/resource.h>
#endif
#if USES_EVENTFDS
#include <sys/eventfd.h>
#endif
#if USES_SOCKETS
#include <sys/socket.h>
#endif
#if USES_EPOLL
#include <fcntl.h>
#include <sys/epoll.h>
#endif
#if USES_PROCESSES
#include <sys/syscall.h>
#include <sys/wait.h>
#endif
#if USES_SCHED
#include <string.h>
#include <sys/syscall.h>
#endif
#if USES_LOCKS
#include <limits.h>
#include <sys/syscall.h>
#endif
#if USES_CPUS
#include <string.h>
#endif
#if USES_CGROUPS
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#endif
