"""The NATS link. Every machine dials out to one server, and uses only subjects under its own name:

    roost.log.NAME.ID             its batches, kept in the stream ROOST
    roost.live.NAME.ID            text being generated, and the word that it has connected
    roost.call.NAME.ID            requests to it: the bytes of a multiplexer, with a reply subject
    roost.reply.NAME.ID.CALL      its answers, terminals and remote views
    roost.inbox.NAME.*            the server's answers to it

So the server's permissions alone decide who may speak for a machine, and who may command one.
`nats` is imported only once a connection is made.
"""
