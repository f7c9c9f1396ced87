"""Making a large register in PostgreSQL by copying a small, scored one. Import it once Django is set up."""

from concurrent.futures import ThreadPoolExecutor

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Field, Model

from inspections.models import Inspection, Photo
from maintenance.models import WorkOrder
from monitoring.models import Instrument, InstrumentState
from scoring.models import Flag, Score, ScoreChange
from slopes.models import District, Failure, Route, Slope

IDS_A_COPY = 1_000_000  # more than the small register has in any table
VISITS_SCORED = f"SELECT inspection_id FROM scoring_score WHERE slope_id < {IDS_A_COPY}"
# The rows that are copied. The rest of the ten years stays with the first slopes alone.
COPIED: dict[type[Model], str] = {
    Slope: "true",
    Score: "true",
    ScoreChange: "true",
    Flag: "true",
    Inspection: f"id IN ({VISITS_SCORED})",
    Photo: f"inspection_id IN ({VISITS_SCORED})",
    WorkOrder: "closed_at IS NULL OR mod(id, 10) = 0",
    Failure: "true",
    Instrument: "true",
    InstrumentState: "true",
}
# These many copies share districts and routes, and a cell of the map. A district then has about 2,700 slopes.
COPIES_A_CELL = 8
CELL = f"(copy / {COPIES_A_CELL})"
SHIFTED = {
    "code": "code || '.' || copy",
    "longitude": f"longitude - 1.5 * mod({CELL}, 12) + 0.002 * mod(copy, {COPIES_A_CELL})",
    "latitude": f"latitude - 0.9 * ({CELL} / 12)",
}


def multiply(times: int) -> None:
    for model in (District, Route):
        _add_for_each_cell(model, range(1, (times - 1) // COPIES_A_CELL + 1))
    with connection.cursor() as cursor:
        # Built afterwards, in a fraction of the time.
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY(%s) "
            "AND indexname NOT IN (SELECT conname FROM pg_constraint)",
            [[model._meta.db_table for model in COPIED]],
        )
        indexes = dict(cursor.fetchall())
        cursor.execute(f"DROP INDEX {', '.join(indexes)}")
    # Each thread has a connection, and so a core, of its own.
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_execute, [_copying(model, times) for model in COPIED]))
        list(pool.map(_execute, sorted(indexes.values(), key=lambda definition: " gin " not in definition)))
    # New rows must come after the copies.
    _execute("".join(connection.ops.sequence_reset_sql(no_style(), [District, Route, *COPIED])))


def _add_for_each_cell(model: type[District | Route], cells: range) -> None:
    for original in list(model._default_manager.all()):
        for cell in cells:
            model._default_manager.create(pk=original.pk + cell * IDS_A_COPY, name=f"{original.name} {cell + 1}")


def _copying(model: type[Model], times: int) -> str:
    table, fields = model._meta.db_table, model._meta.local_fields
    names = ", ".join(f'"{field.column}"' for field in fields)
    return (
        f"WITH originals AS MATERIALIZED (SELECT * FROM {table} WHERE {COPIED[model]}) "
        f"INSERT INTO {table} ({names}) SELECT copied.* FROM generate_series(1, {times - 1}) copy, "
        f"LATERAL (SELECT {', '.join(map(_in_a_copy, fields))} FROM originals OFFSET 0) copied"
    )


def _in_a_copy(field: Field) -> str:
    column = f'"{field.column}"'
    if field.related_model in (District, Route):
        return f"{column} + {CELL} * {IDS_A_COPY}"
    if field.db_type(connection) == "uuid":
        return f"('ff' || lpad(to_hex(copy), 4, '0') || substr({column}::text, 7))::uuid"
    if field.primary_key or field.related_model in COPIED:
        return f"{column} + copy::bigint * {IDS_A_COPY}"
    return SHIFTED.get(field.name, column)


def _execute(sql: str) -> None:
    with connection.cursor() as cursor:
        # A replica checks no foreign keys.
        cursor.execute("SET session_replication_role = replica; SET maintenance_work_mem = '512MB'")
        cursor.execute(sql)
    connection.close()
