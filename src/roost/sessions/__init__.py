"""What the daemon does with sessions, apart from any agent and any transport.

`daemon.Daemon` puts the parts together. A `LiveSession` is one local session in memory: it takes its
driver's reports, and before each commit it settles: the courier decides its next step, and whatever
changed is appended to the log along with the driver's memory. The `Roster` holds those sessions.
A session is a tab; `Conversations` moves conversations between tabs and history.

Once a session is listed, each group of its fields has one writer:

    state, capabilities, settings, name, title     `LiveSession`, by the rules in `model.transitions`
    native id, aliases                             `Conversations`
    home variables                                 `hosting.Launcher`
    the queue's length, hold and pause             `queue.Courier`
    branch, worktree                               `review`

A conversation's own fields, such as its title, move with it. While no driver has it, `history.Reading`
writes them from its transcript.
"""
