// SPDX-License-Identifier: GPL-2.0-or-later
import java.util.concurrent.ArrayBlockingQueue;

/** Hands jobs to two workers through a blocking queue. */
public class Condition {
    public static void main(String[] arguments) throws InterruptedException {
        var jobs = new ArrayBlockingQueue<Integer>(1000);
        for (int i = 0; i < 2; i++) {
            var worker = new Thread(() -> {
                try {
                    while (true) {
                        jobs.take();
                        for (long end = System.nanoTime() + 200_000; System.nanoTime() < end;) {}
                    }
                } catch (InterruptedException ended) {}
            }, "worker");
            worker.setDaemon(true);
            worker.start();
        }
        for (int job = 0; job < 1500; job++) {
            Thread.sleep(1);
            jobs.put(job);
        }
    }
}
