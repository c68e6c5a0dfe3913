# SPDX-License-Identifier: GPL-2.0-or-later
"""frames.py SECONDS: 240 frames a second through two stages. Prints p99, from due to done."""
import hashlib
import queue
import sys
import threading
import time

RATE = 240
frames: "queue.SimpleQueue[float]" = queue.SimpleQueue()
count = RATE * int(sys.argv[1])
latencies: list[float] = []


def render() -> None:
    pixels = bytes(900_000)
    while len(latencies) < count:
        due = frames.get()
        hashlib.md5(pixels)
        latencies.append(time.monotonic() - due)


renderer = threading.Thread(target=render)
renderer.start()
scene = bytes(300_000)
start = time.monotonic()
for frame in range(1, count + 1):
    time.sleep(max(start + frame / RATE - time.monotonic(), 0))
    hashlib.md5(scene)
    frames.put(start + frame / RATE)
renderer.join()
print(1e9 * sorted(latencies)[int(0.99 * count)])
