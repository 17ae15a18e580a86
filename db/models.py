"""The tables. A change here needs a migration in `db/migrations/versions`."""

from datetime import UTC, datetime
from typing import Any, ClassVar, Literal, TypeAlias

from sqlalchemy import JSON, DateTime, Dialect, ForeignKey, Index, MetaData, String, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Status: TypeAlias = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """A time in UTC. SQLite drops the zone, so it is put back on reading."""

    impl = DateTime
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class Base(DeclarativeBase):
    # SQLite alters a table by rebuilding it, and a migration can only carry over constraints that have names.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        dict[str, Any]: JSON,
        list[Any]: JSON,
        datetime: UtcDateTime,
        Status: String,
    }


class StudyRow(Base):
    __tablename__ = "studies"
    __table_args__ = ({"sqlite_autoincrement": True},)  # so that the id of a deleted study is never reused

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    template: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)
    owner: Mapped[str | None] = mapped_column(index=True)
    collection: Mapped[str | None] = mapped_column(index=True)
    digest: Mapped[str] = mapped_column(index=True)  # of the definition as it was first submitted
    definition: Mapped[dict[str, Any]]
    summary: Mapped[dict[str, Any]]
    warnings: Mapped[list[Any]]
    # Keys of the definition, such as "problem.step", that an upgrade set to an earlier default.
    pinned: Mapped[list[Any]] = mapped_column(default=list)
    origin: Mapped[dict[str, Any]] = mapped_column(default=dict)  # its place in a suite, if it has one
    note: Mapped[str] = mapped_column(default="")
    archived: Mapped[bool] = mapped_column(default=False)


class SuiteRow(Base):
    """A name for the studies that one suite queued. Suites of the same name share the studies that are alike."""

    __tablename__ = "suites"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)
    owner: Mapped[str | None]
    collection: Mapped[str]
    studies: Mapped[list[Any]]  # their ids, some of which may have been deleted


class UploadRow(Base):
    """A link from a study to one of the stored uploads that it uses."""

    __tablename__ = "uploads"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)


class RunRow(Base):
    """One method trained with one seed and setting. This table is also the job queue."""

    __tablename__ = "runs"
    __table_args__ = (
        Index(None, "status", "lane"),
        Index(None, "study_id", "refit_of", "status"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    refit_of: Mapped[int | None]  # a run of the same study
    label: Mapped[str]
    method: Mapped[str]
    predictor: Mapped[str | None]
    seed: Mapped[int]
    setting: Mapped[dict[str, Any]]

    status: Mapped[Status] = mapped_column(default="queued")
    lane: Mapped[int]  # workers serve the lanes round-robin. Each study or collection has its own
    attempts: Mapped[int] = mapped_column(default=0)
    claims: Mapped[int] = mapped_column(default=0)  # never reset, so it identifies the current attempt
    error: Mapped[str | None]
    started: Mapped[datetime | None]
    ended: Mapped[datetime | None]

    stage: Mapped[str] = mapped_column(default="")
    progress: Mapped[float] = mapped_column(default=0.0)
    diagnostics: Mapped[dict[str, Any]] = mapped_column(default=dict)


class ResultRow(Base):
    __tablename__ = "results"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    scenarios: Mapped[int | None]
    metrics: Mapped[dict[str, Any]]
    details: Mapped[dict[str, Any]]
    outcomes: Mapped[bytes]  # last in the row, so that reading the metrics skips its pages


class PlanRow(Base):
    """A name for the run that is in use."""

    __tablename__ = "plans"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    created: Mapped[datetime] = mapped_column(default=now)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    next_run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"))  # retrained
    objection: Mapped[str | None]  # why the next run is not to take over
    seed: Mapped[str]  # of its holdouts


class AdoptionRow(Base):
    """One occasion on which a plan started to use a run."""

    __tablename__ = "adoptions"

    id: Mapped[int] = mapped_column(primary_key=True)
    plan_id: Mapped[int] = mapped_column(ForeignKey("plans.id", ondelete="CASCADE"), index=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    adopted: Mapped[datetime] = mapped_column(default=now)
    usual_inputs: Mapped[dict[str, Any] | None]  # worked out from the run's study when it first decides


class RecordRow(Base):
    """One version of a plan's decisions for one instance, with their outcomes. It is deleted only with its plan."""

    __tablename__ = "records"
    __table_args__ = (Index(None, "plan_id", "key", "version", unique=True),)

    id: Mapped[int] = mapped_column(primary_key=True)
    plan_id: Mapped[int] = mapped_column(ForeignKey("plans.id", ondelete="CASCADE"))
    key: Mapped[str]
    version: Mapped[int]
    line: Mapped[dict[str, Any]]
    content: Mapped[bytes]
