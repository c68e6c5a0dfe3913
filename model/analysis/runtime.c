// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/runtime.h"

#include <fnmatch.h>

#include "core/text.h"

/* Each is a list of shell patterns, parted by spaces. */
static const char libraries[] = "libc.so* libc-[0-9]* libc.musl* ld-*.so* ld.so* ld64.so* "
				"libpthread[.-]* librt[.-]* libdl[.-]* libstdc++.* libc++.* "
				"libc++abi.* libgcc_s.* linux-vdso* linux-gate* ?vdso?";

static const char sources[] = "*/include/c++/* */include/*/c++/* */include/bits/* "
			      "*/include/*-linux-*/bits/* */libstdc++-v3/* */sysdeps/* */nptl/* "
			      "*/libio/* */malloc/malloc.c */malloc/arena.c /rustc/*";

static const char namespaces[] = "std::* __gnu_cxx::* __cxxabiv1::* __gthread_* operator?new* "
				 "operator?delete*";

/* A static binary has the C library inside it, with symbols but no source lines. */
static const char linked_in[] =
	"__* _IO_* _int_* _dl_* _nl_* _exit exit syscall pthread_* sem_* cnd_* mtx_* thrd_* "
	"futex_* do_futex_wait* sched_yield clone clone3 fork _Fork vfork create_thread "
	"allocate_stack sleep usleep nanosleep clock_* pause sigwait sigwaitinfo sigtimedwait "
	"sigsuspend kill tgkill raise wait wait[34] waitpid waitid poll ppoll select pselect "
	"epoll_* eventfd_* read readv pread pread64 preadv* write writev pwrite pwrite64 pwritev* "
	"open open64 openat openat64 close ioctl fcntl fcntl64 flock fsync fdatasync msync "
	"accept accept4 connect send sendto sendmsg sendmmsg sendfile* recv recvfrom recvmsg "
	"recvmmsg msgrcv msgsnd semop semtimedop mq_* getpid getppid gettid getuid "
	"malloc calloc realloc reallocarray free cfree memalign posix_memalign aligned_alloc "
	"valloc pvalloc strdup strndup sysmalloc* tcache_* alloc_new_heap arena_get* _mid_memalign* "
	"mmap mmap64 munmap mremap mprotect madvise brk sbrk new_do_write fopen fopen64 fclose "
	"_start _Exit start_thread execute_native_thread_routine prctl fstat* stat stat64 lstat* "
	"lseek* pipe pipe2 socket socketpair bind listen shutdown getsock* setsockopt getrandom "
	"fflush fread fwrite fgets fputs puts getline getdelim printf fprintf vfprintf";

/* Go's threads mostly wait in its scheduler, so that is kept: only its means of waiting are not. */
static const char go_waiting[] =
	"runtime.futex* runtime.note* runtime.sema[sw]* runtime.lock* runtime.unlock* "
	"runtime.mPark runtime.stopm runtime.startm runtime.wakep runtime.resetspinning "
	"runtime.handoffp runtime.usleep* runtime.osyield* runtime.epoll* runtime.netpoll "
	"runtime.netpollBreak runtime.wakeNetPoller runtime.read runtime.write runtime.write1 "
	"runtime.tgkill runtime.signalM runtime.clone* runtime.cgocall runtime.asmcgocall* "
	"runtime/internal/syscall.* internal/runtime/syscall* syscall.* internal/poll.* "
	"internal/syscall/* golang.org/x/sys/unix.*";

static const char libuv_waiting[] =
	"uv_cond_* uv_mutex_* uv_rwlock_* uv_sem_* uv__sem_* uv_barrier_*";

static bool matches(const char *patterns, const char *text)
{
	while (*patterns) {
		int length = (int)strcspn(patterns, " ");
		char pattern[32] = "";

		memcpy(pattern, patterns, MIN(length, (int)sizeof(pattern) - 1));
		if (fnmatch(pattern, text, 0) == 0)
			return true;
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}

bool frame_is_runtime(const struct frame *frame, const char *module)
{
	char name[256];

	text_bare_function(name, sizeof(name), frame->function);
	return matches(libraries, basename(module)) || matches(namespaces, name) ||
	       matches(go_waiting, name) || matches(libuv_waiting, name) ||
	       (*frame->file ? matches(sources, frame->file) : matches(linked_in, name));
}

bool frame_switches_stack(const struct frame *frame)
{
	return matches("runtime.mcall runtime.systemstack* runtime.morestack*", frame->function);
}
