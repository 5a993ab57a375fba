"""Snoozing, blocking and screening, and the reminders in the summary."""
