"""Hosted terminals: programs that outlive the daemon, and the daemon's view of them.

    program <-PTY-> holder <-Unix socket-> Runtime -> Screen, Listener, Viewers
    hooks, bridges --side channels--^

The holder (`holder`) is one small detached process a session. It knows no agent. It orders output,
resizes, side-channel records and the exit into one stream, and keeps what is not yet acknowledged.

A `Runtime` follows that stream over a `link`. It feeds the `screen`, reports OSC 7501 (`status`) and side
records to one listener, answers terminal queries, and hands the bytes on to `viewers`, less those
`queries`. Its place in the stream is a `Progress`. Whoever stores that together with its effects is
told everything exactly once, across any number of crashes. The screen has a place of its own, kept
in a `checkpoint` in the runtime's `folder`; a replay starts at the earlier of the two.

In a flood of plain text the screen lags, by a bounded `backlog`, and skips what would scroll away. Viewers
get every byte, and whoever reads the screen finds it caught up.

A keystroke and its echo pass no timer and no thread. A flood is paced by whoever is reading: viewers
hold back the runtime, the runtime the holder, the holder the program. Each waits only briefly for a
reader that has stopped. Then a viewer gets a new snapshot, and the holder lets its oldest output go.

Output and side records travel through different descriptors. When both are already waiting as the
holder wakes, the output counts as the earlier.
"""
