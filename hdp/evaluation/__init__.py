"""Outcomes and risks in, tidy tables out: metrics, curves and tests, each with its interval.

Throughout, `outcomes` holds 0 and 1, `risks` is a DataFrame or a mapping with one column of
probabilities per model, and `groups` names each row's subject where a subject has several rows.
A patient is called positive when their risk is at or above the threshold.
"""
