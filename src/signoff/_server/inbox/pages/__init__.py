"""The page handlers, by subject. Every module here that has a `router` is served."""

import importlib
import pkgutil

from fastapi import APIRouter


def routers() -> list[APIRouter]:
    names = (f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__))
    modules = map(importlib.import_module, names)
    return [module.router for module in modules if hasattr(module, "router")]
