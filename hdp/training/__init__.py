"""Nested cross-validation, its resumable runner, and the store of what it found."""
