"""The chat's text in English and Chinese. The page and the script share it."""

from pathlib import Path

from signoff._display import translations
from signoff._display.translations import N_

# What the customer has bought, at what price. One is over the limit at which staff are asked.
GOODS = {N_("pair of headphones"): 249, N_("teapot"): 34}
REASONS = {"damaged": N_("Damaged"), "late": N_("Came late"), "unwanted": N_("Not wanted")}
METHODS = {"card": N_("card"), "store credit": N_("store credit")}


def translate(language: str, message: str) -> str:
    return translations.load(Path(__file__).with_name("locale"), language).gettext(message)
