"""A task's stored predictions as the tables that pages and docs show."""
