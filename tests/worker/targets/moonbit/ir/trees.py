from functools import lru_cache

from worker.targets.moonbit.generators import source_named


def tree_of(seed, settings):
    return source_named(settings.generator).tree(seed, settings).program


@lru_cache(maxsize=64)
def kept_tree_of(seed, settings):
    """For tests that read the same programs many times."""
    return tree_of(seed, settings)


def made_by(seed, settings):
    return source_named(settings.generator).make(seed, settings)
