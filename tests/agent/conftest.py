import pytest

from support.completions import completing
from support.desk import Desk


@pytest.fixture
def desk(url, tmp_path):
    return Desk(url, tmp_path)


@pytest.fixture
def provider():
    with completing() as server:
        yield server


@pytest.fixture
def elsewhere(spawn):
    """Run a function to its end in a new process."""
    return lambda function, *args, **kwargs: spawn(function, *args, **kwargs).result()
