"""The Patient page, and what Compare shares with it."""
