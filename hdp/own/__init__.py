"""A task made from the user’s own table: infer its fields, check it, store it."""
