"""How one compiler spells what others spell differently. With no spelling, the text suits both `npm` releases."""

from collections.abc import Collection

from broker.settings import Spelling

Dialect = Collection[Spelling]
