"""A user's file: read, decode, check, score, validate, export."""
