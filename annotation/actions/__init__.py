"""Every write: one transaction with its audit entry, and jobs queued after the commit."""
