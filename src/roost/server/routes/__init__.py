"""The API, one module a subject. Every route is `async`: the daemon belongs to the event loop's thread."""
