"""Calibrated, explained heart disease risk."""
