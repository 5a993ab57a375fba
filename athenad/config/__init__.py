"""The configuration: one schema, its loader, and the sample file made from it."""
