"""The papers' own protocols and ablations, and the other tables that need fitted models.

`run` makes the tables, with one module per paper. `store`, `papers`, `claims`, `benchmark` and
`describe` only read, and import no model.
"""
