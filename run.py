"""The `edge-digits` command, from a checkout."""

from edge.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
