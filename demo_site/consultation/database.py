"""The schema, the same on SQLite and PostgreSQL."""

import sqlalchemy as sa

VERSION = 1
_SCHEMA_LOCK = 0x48414C44

metadata = sa.MetaData()

versions = sa.Table("consultation_schema", metadata, sa.Column("version", sa.Integer, nullable=False))

threads = sa.Table(
    "consultation_threads",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("request_id", sa.String(64), nullable=False, unique=True),
    sa.Column("length", sa.Integer, nullable=False),
)

messages = sa.Table(
    "consultation_messages",
    metadata,
    sa.Column("thread_id", sa.ForeignKey(threads.c.id), primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("request_id", sa.String(64), nullable=False),
    sa.Column("actor", sa.String(16), nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("reply_to", sa.Integer),
    sa.Column("plan", sa.JSON(none_as_null=True)),
    sa.Column("at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    sa.UniqueConstraint("thread_id", "request_id"),
)

capability_uses = sa.Table(
    "consultation_capability_uses",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("thread_id", sa.ForeignKey(threads.c.id), nullable=False),
    sa.Column("message_id", sa.Integer, nullable=False),
    sa.Column("capability", sa.Text, nullable=False),
    sa.Column("arguments", sa.Text, nullable=False),
    sa.Column("denied", sa.Text),
    sa.Column("at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
)


class SchemaError(Exception):
    pass


def open_database(address: str) -> sa.Engine:
    url = sa.make_url(address)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    waits = {"timeout": 30} if url.get_backend_name() == "sqlite" else {"connect_timeout": 5}
    engine = sa.create_engine(url, connect_args=waits, pool_pre_ping=True, hide_parameters=True)
    try:
        _prepare(engine)
    except BaseException:
        engine.dispose()
        raise
    return engine


def _prepare(engine: sa.Engine) -> None:
    with engine.begin() as db:
        # Two servers may meet an empty database at once.
        if engine.name == "sqlite":
            db.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
        if not sa.inspect(db).has_table(versions.name):
            metadata.create_all(db)
            db.execute(versions.insert().values(version=VERSION))
        elif (found := db.scalar(sa.select(versions.c.version))) != VERSION:
            raise SchemaError(
                f"The database has schema version {found}, and this program knows version {VERSION}. "
                "Upgrade webmcp-inspector, or set HALDEN_DATABASE_URL to another database."
            )
