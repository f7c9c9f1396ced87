"""All that an installation has stored, read without the product, and how two such readings differ."""

import json
import re
import zlib
from base64 import urlsafe_b64decode
from collections import defaultdict
from hashlib import sha256

# Each lists the table, the name and whether it is the primary key, for every column in order.
SQLITE_COLUMNS = """
    SELECT t.name, c.name, c.pk FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY c.cid
"""
POSTGRESQL_COLUMNS = """
    SELECT t.relname, c.attname, c.attnum = ANY(k.indkey) FROM pg_class t
    JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
    JOIN pg_index k ON k.indrelid = t.oid AND k.indisprimary
    WHERE t.relnamespace = 'public'::regnamespace ORDER BY c.attnum
"""
MISSING = "(missing)"


class Including(dict):
    """Equals any dictionary that holds these items."""

    def __ne__(self, other):
        return any(other.get(key, MISSING) != value for key, value in self.items())


def read_tables(installation):
    """Each table's rows by their primary key, as dictionaries."""
    is_sqlite = not installation.env["DATABASE_URL"]
    columns, keys = defaultdict(list), {}
    for table, column, is_key in installation.rows(SQLITE_COLUMNS if is_sqlite else POSTGRESQL_COLUMNS):
        columns[table].append(column)
        if is_key:
            keys[table] = column
    # A restore applies the migrations afresh, so their times differ.
    del columns["django_migrations"]

    tables = {}
    for table, names in columns.items():
        rows = [dict(zip(names, row, strict=True)) for row in installation.rows(f'SELECT * FROM "{table}"')]
        if is_sqlite:
            parse_json(installation, table, rows)
        if table == "django_session":
            rows = [row | {"session_data": unsigned(row["session_data"])} for row in rows]
        tables[table] = {row[keys[table]]: row for row in rows}
    return tables


def parse_json(installation, table, rows):
    """SQLite keeps JSON as text, whose spacing depends on what wrote it."""
    ((definition,),) = installation.rows(f"SELECT sql FROM sqlite_master WHERE name = '{table}'")
    for column in re.findall(r'JSON_VALID\("(\w+)"\)', definition):
        for row in rows:
            row[column] = row[column] and json.loads(row[column])


def unsigned(session_data):
    """A session's content. Its signature holds the time of signing, so it differs when signed again."""
    content = session_data.partition(":")[0]
    packed = urlsafe_b64decode(content.lstrip(".") + "===")
    return json.loads(zlib.decompress(packed) if content.startswith(".") else packed)


def read_files(installation):
    folder = installation.folder / "data" / "files"
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): sha256(path.read_bytes()).hexdigest() for path in files}


def differences(released, upgraded, changed_values, tables_that_grow):
    """A line for each released value that is lost or changed, and each row added. New tables and columns are free."""
    for table, old_rows in released.items():
        if table not in upgraded:
            yield f"{table} is missing"
            continue
        new_rows = upgraded[table]
        for key, old in old_rows.items():
            if key not in new_rows:
                yield f"{table} {key} is missing"
                continue
            for column, value in old.items():
                change = changed_values.get((table, column))
                expected = change(value) if change else value
                found = new_rows[key].get(column, MISSING)
                if expected != found:
                    yield f"{table} {key}: {column} is {found!r}, not {expected!r}"
        if table not in tables_that_grow:
            yield from (f"{table} {key} was added" for key in new_rows if key not in old_rows)
