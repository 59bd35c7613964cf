"""The API, one module a subject. Every route is `async`: the core belongs to the event loop's thread."""
