"""Other machines: a durable replica of each one's log, and a way through to its API.

Each machine stays the only writer of its sessions. A `Link` (SSH, or a NATS fleet) only moves bytes; on
them a `Multiplexer` carries many channels. At the far end a `Gateway` serves each channel: an HTTP request
or a WebSocket of its own public API, a pulse, or its log from a cursor.

    far:   Log -> Source -> Export -> batches -+- a channel (SSH; the filling of a gap) -+
                                               +- the JetStream stream ------------------+
    near:  browsers, inbox, search <- Log <- Replica <- screening <- Sync <--------------+

A machine exports its own sessions only, so machines that watch each other make no loop. A `Peer` keeps
one link up, and its `Sync` knows whether the replica is current. While it is not, sessions show as
disconnected, their running calls as unknown, and messages wait in a `RemoteOutbox` for the `RemoteCourier`.
"""
