"""Risks against a cohort's own outcomes, and their recalibration."""
