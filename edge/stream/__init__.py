"""Messages on ZeroMQ, and the MQTT bridge."""
