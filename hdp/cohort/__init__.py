"""A table as patients of a task: columns, codings, row checks, scores."""
