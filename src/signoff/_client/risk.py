"""Fitting the risk model. The fitting runs in this process, even if the store is on a server."""

from importlib.util import find_spec

from signoff._backends.protocol import Backend, require_local
from signoff._core.forks import guard
from signoff._core.insight import RiskModel
from signoff._core.reviewing import Actor

_MAX_EXAMPLES = 20_000


def learn(backend: Backend, by: Actor) -> RiskModel:
    """Fit a model on the latest decisions, store it, and score the pending reviews with it."""
    with guard():
        from signoff._advice import risk_fitting

    page = backend.list_risk_examples(None)
    examples = list(page.lessons)
    while page.next and len(examples) < _MAX_EXAMPLES:
        page = backend.list_risk_examples(page.next)
        examples += page.lessons
    backend.save_risk_model(model := risk_fitting.fit(examples), by)
    after = backend.rescore_reviews(None)
    while after:
        after = backend.rescore_reviews(after)
    return model


def refresh(backend: Backend) -> None:
    """Fit the model again if it is out of date. Only `policy learn` fits a store's first model."""
    if require_local(backend).is_risk_model_stale() and find_spec("sklearn"):
        learn(backend, Actor(""))
