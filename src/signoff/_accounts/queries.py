"""What `Tx.users` and `Tx.credentials` still import. It goes with them."""

from typing import Any

from sqlalchemy import Connection, select

from signoff._store.schema.accounts import users


class Users:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def all(self) -> list[Any]:
        return sorted(self._connection.execute(select(users)), key=lambda user: user.id)

    def get(self, name: str) -> Any:
        return self._connection.execute(select(users).where(users.c.id == name)).first()

    def admins(self) -> list[str]:
        return [user.id for user in self.all() if user.role == "admin" and not user.disabled]

    def barred(self) -> set[str]:
        return {user.id for user in self.all() if user.role == "auditor" or user.disabled}


Credentials = Users
