"""Sessions under a runtime of Roost's own.

The `Supervisor` carries out what a person asks. The `Launcher` starts a runtime, and `Recovery` takes up one
that is running already. Either ends in a `Hosted`, which joins the runtime to its session; `Hosts` has them.
"""
