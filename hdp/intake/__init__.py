"""An unknown table as a proposed task: infer its fields, check it, store it."""
