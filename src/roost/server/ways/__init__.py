"""The ways in by which a phone reaches the daemon: Tailscale, the local network, or a Cloudflare tunnel.

At most one is chosen. The `keeper` remembers it, opens it, and opens it again whenever it is lost. A way is a
module with the names of `door.Way`, and is loaded only when it is asked for.

Each way gets a listening socket of its own, its `door`, in front of the same guarded application. So the
guard knows for certain which way a request took and admits that way's address alone, and closing the door
ends every connection that came through it.

A `tunnel` is another program that forwards to the door. It ends with the daemon, however that ends.
"""
