"""The old place of `Marks`. It goes once nothing imports it from here."""

from signoff._store import marks


class Marks(marks.Marks):
    move = marks.Marks.write
