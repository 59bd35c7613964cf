"""What needs a person: the `inbox`, notifications, and the tab of a session that was `resumed`.

The `notifier` turns each new inbox entry into a notification, and writes down that it did. It goes to
open pages as a live event, to closed ones by Web `push`, and to the `webhook`. Each `delivery` is a task
of its own, so a slow receiver holds up nothing else. Their libraries are imported on first use, in a thread.
"""
