"""The papers' own protocols and ablations.

`run` makes the tables, with one module per paper. `store`, `papers` and `claims` only read, and
import no model.
"""
