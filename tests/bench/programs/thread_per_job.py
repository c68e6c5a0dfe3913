# SPDX-License-Identifier: GPL-2.0-or-later
"""Starts a thread for each job, which works for about a millisecond."""
import _thread
import hashlib
import time

block = bytes(500_000)
while True:
    _thread.start_new_thread(hashlib.md5, (block,))
    time.sleep(0.003)
