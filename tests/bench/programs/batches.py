# SPDX-License-Identifier: GPL-2.0-or-later
"""Three workers under the global lock, whose load alternates between light and heavy."""
import itertools
import queue
import threading
import time

jobs: "queue.Queue[int]" = queue.Queue()


def work() -> None:
    while True:
        sum(n * n for n in range(jobs.get()))


for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
for size, pause in itertools.cycle([(2_000, 0.01), (40_000, 0.004)]):
    for _ in range(int(1.5 / pause)):
        jobs.put(size)
        time.sleep(pause)
