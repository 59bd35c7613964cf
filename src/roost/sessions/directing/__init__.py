"""Agents that direct other agents, through `roost mcp`: starting, instructing and stopping them.

A caller must gain nothing by having another agent act for it. `permissions` says how much a session may do
unasked, `wording` which texts are only words for the model, and the `director` applies both and the limits.
What Roost cannot rank counts as the narrowest in a caller, and as the widest in a session that it directs.
"""
