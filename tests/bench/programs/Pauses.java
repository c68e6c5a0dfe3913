// SPDX-License-Identifier: GPL-2.0-or-later
// A pool whose jobs fill the heap, so that the collector stops the world now and then.
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

class Pauses {
	static final byte[][] cache = new byte[400_000][];

	public static void main(String[] args) {
		var pool = Executors.newFixedThreadPool(3);

		for (;;) {
			LockSupport.parkNanos(400_000);
			pool.execute(() -> {
				for (int i = 0; i < 300; i++)
					cache[ThreadLocalRandom.current().nextInt(cache.length)] = new byte[100];
			});
		}
	}
}
