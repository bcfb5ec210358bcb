"""Prints each value, with nothing but ZeroMQ and msgpack.

pip install pyzmq msgpack
python subscriber.py tcp://pi.local:5555
"""

import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5555")
socket.subscribe("value/")

while True:
    # Every value is repeated each second, so silence means that the service is gone.
    if not socket.poll(3000):
        print("lost", flush=True)
        continue
    topic, payload = socket.recv_multipart()
    message = msgpack.unpackb(payload)
    print(topic.decode(), message["state"], message["value"], flush=True)
