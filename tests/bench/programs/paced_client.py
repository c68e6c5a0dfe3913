# SPDX-License-Identifier: GPL-2.0-or-later
"""paced_client.py PORT: asks memcached for a key at random moments, over eight connections."""
import random
import socket
import sys
import time

connections = [socket.create_connection(("127.0.0.1", int(sys.argv[1]))) for _ in range(8)]
for _ in range(1_000_000):
    time.sleep(random.expovariate(5000))
    connection = random.choice(connections)
    connection.sendall(b"get key\r\n")
    connection.recv(64)
