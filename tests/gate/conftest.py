import pytest

from support.bank import Bank


@pytest.fixture
def bank(url, tmp_path):
    return Bank(url, tmp_path / "ledger")


@pytest.fixture
def approved(so, bank):
    assert bank.ticket() == "paused: review"
    so.reviews.approve(so.reviews.list()[0].id, by="ana")
    return bank
