"""Plain data and pure rules: no I/O, and the clock is passed in.

Everything here is a standard dataclass, so the CLI can load it without the web stack. The same
classes are the stored form, the API's schema and, generated, the dashboard's types.
Times are seconds since the epoch.
"""
