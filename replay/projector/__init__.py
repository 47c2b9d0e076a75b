"""Keep the three stores caught up with the log, and read them."""

from .projector import Projector

__all__ = ["Projector"]
