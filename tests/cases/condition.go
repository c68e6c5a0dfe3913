// SPDX-License-Identifier: GPL-2.0-or-later
// Hands jobs to two workers with threads of their own, through a condition variable.
package main

import (
	"runtime"
	"sync"
	"time"
)

func main() {
	ready := sync.NewCond(&sync.Mutex{})
	jobs := 0
	for i := 0; i < 2; i++ {
		go func() {
			runtime.LockOSThread()
			for {
				ready.L.Lock()
				for jobs == 0 {
					ready.Wait()
				}
				jobs--
				ready.L.Unlock()
				for start := time.Now(); time.Since(start) < 200*time.Microsecond; {
				}
			}
		}()
	}
	for job := 0; job < 1000; job++ {
		time.Sleep(time.Millisecond)
		ready.L.Lock()
		jobs++
		ready.L.Unlock()
		ready.Signal()
	}
}
