"""The browser console and its server."""
