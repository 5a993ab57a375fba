"""A generated mailbox on an embedded server."""
