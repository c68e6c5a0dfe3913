// SPDX-License-Identifier: GPL-2.0-or-later
// `waits condition` hands out 1,000 jobs a second; `waits lock` has three threads contend.
use std::sync::{Condvar, Mutex};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

static JOBS: Mutex<u32> = Mutex::new(0);
static READY: Condvar = Condvar::new();
const PAUSE: Duration = Duration::from_micros(200);

fn contend() {
    loop {
        let held = JOBS.lock().unwrap();
        sleep(PAUSE);
        drop(held);
        sleep(PAUSE);
    }
}

fn serve() {
    loop {
        *READY.wait_while(JOBS.lock().unwrap(), |jobs| *jobs == 0).unwrap() -= 1;
        let start = Instant::now();
        while start.elapsed() < PAUSE {}
    }
}

fn main() {
    let contends = std::env::args().any(|argument| argument == "lock");
    for _ in 0..3 {
        spawn(if contends { contend } else { serve });
    }
    let start = Instant::now();
    for job in 1..2000 {
        sleep(Duration::from_millis(job).saturating_sub(start.elapsed()));
        if !contends {
            *JOBS.lock().unwrap() += 1;
            READY.notify_one();
        }
    }
}
