"""Reading whole numbers: the finder and line reader networks of `auto`."""
