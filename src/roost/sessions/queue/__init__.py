"""Messages on their way to an agent: the outbox, their delivery, and their attachments."""
