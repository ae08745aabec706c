"""The tables for embeddings and the model of risk. No decision depends on a row being here."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from signoff._core.insight import RiskModel
from signoff._store.schema.runs import Json, metadata

embeddings = Table(
    "signoff_embeddings",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("model", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)

# Only the current one, which `signoff_state` names.
risk_models = Table(
    "signoff_risk_models",
    metadata,
    Column("id", Text, primary_key=True),
    Column("model", Json(RiskModel), nullable=False),
)
