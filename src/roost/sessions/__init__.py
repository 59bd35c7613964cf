"""What the daemon does with sessions, apart from any agent and any transport.

`daemon.Daemon` puts the parts together. A `LiveSession` is one local session in memory: it takes its
driver's reports, and before each commit it settles: the outbox decides its next step, and whatever
changed is appended to the log along with the driver's memory. The `Supervisor` starts, finds and ends them.
"""
