"""What lessons teach of one device. `edge.digits.lessons` is the way in."""
