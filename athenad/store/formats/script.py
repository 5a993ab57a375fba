"""Runs SQL statements inside the caller's transaction, which `executescript` would commit first."""

import sqlite3


def run_script(connection: sqlite3.Connection, script: str) -> None:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            connection.execute(statement)
            statement = ""
