"""The old place of `DeliveryRow`. It goes once nothing imports it from here."""

from signoff._channels.delivery.queue import DeliveryRow

__all__ = ["DeliveryRow"]
