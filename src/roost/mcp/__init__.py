"""`roost mcp`: an MCP server over stdio, with which an agent directs others. See docs/mcp.md.

It is a client of the daemon, and only that command imports it and the SDK. It finds its `caller`, offers
the `tools`, and keeps their `replies` small. The daemon judges what a caller may do, in `sessions.directing`.
No tool takes a route, an argument list, an environment or keys, so nothing else of the API can be reached.
"""
