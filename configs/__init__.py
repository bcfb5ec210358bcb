"""Example configurations and systemd units."""
