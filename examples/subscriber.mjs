// Prints each value, with nothing but ZeroMQ and msgpack.
//
//   npm install
//   node subscriber.mjs tcp://pi.local:5555

import { decode } from "@msgpack/msgpack";
import { Subscriber } from "zeromq";

// Every value is repeated each second, so silence means that the service is gone.
const socket = new Subscriber({ receiveTimeout: 3000 });
socket.connect(process.argv[2] ?? "tcp://127.0.0.1:5555");
socket.subscribe("value/");

for (;;) {
  try {
    const [topic, payload] = await socket.receive();
    const message = decode(payload);
    console.log(topic.toString(), message.state, message.value);
  } catch (error) {
    if (error.code !== "EAGAIN") throw error;
    console.log("lost");
  }
}
