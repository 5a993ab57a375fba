"""The only code that knows SQL. SQLite is the truth; the model is derived from it."""
